"""How a person changes the course of a run that has stopped."""

from collections.abc import Sequence
from typing import Any

from felix.domain.columns import Kind
from felix.domain.review import Thread
from felix.domain.tickets import Ticket
from felix.pipeline.handoff import SPEC
from felix.pipeline.progress import Agent, Brief, Progress, Step, Tests
from felix.pipeline.revisions import Cause, Remark, Revision
from felix.proof.files import is_test

# What a revision changes, and dropping it puts back.
REVISED = {
    *("brief", "work", "tests", "cycle", "context", "replies", "remarks", "by_hand", "beside_dev_server"),
    *("evidence", "findings", "pr_title", "pr_description", "draft_because", "stack"),
}


def revisable_state(progress: Progress) -> dict[str, Any]:
    return progress.model_dump(mode="json", include=REVISED)


def take_reply(progress: Progress, reply: str, about: str = "") -> None:
    progress.replies.append(reply)
    progress.remarks.append(Remark(author="you", text=reply, about=about))
    progress.draft_because = progress.report = None
    progress.grant_attempts()
    if gate := progress.gates.get(progress.stage):
        gate.send_back(reply)
    if progress.step.is_after(Step.REVISE):
        progress.go_to(Step.IMPLEMENT)


def take_handwork(
    progress: Progress, message: str, before: str, changed: list[str], *, has_tests: bool
) -> None:
    progress.replies.append(message)
    progress.by_hand = sorted({*progress.by_hand, *changed})
    progress.draft_because = progress.report = None
    progress.grant_attempts()
    if progress.step.is_after(Step.REVISE):
        progress.go_to(Step.IMPLEMENT)
    show_red_again(progress, before, changed, has_tests=has_tests)


def show_red_again(progress: Progress, before: str, changed: list[str], *, has_tests: bool) -> None:
    """Tests that a person has changed are shown red again, where the agent's changes would be undone."""
    tests = progress.tests
    if progress.revision:
        progress.revision.judged = progress.revision.judged or before or None
    elif progress.step.is_after(Step.PROVE_RED):
        if not set(tests.locked).isdisjoint(changed):
            tests.before_writing = before
            progress.go_to(Step.PROVE_RED)
    elif has_tests and progress.brief and progress.brief.kind is Kind.CHANGE and any(map(is_test, changed)):
        tests.before_writing = tests.before_writing or before


def begin_revision(
    progress: Progress, cause: Cause, threads: Sequence[Thread], request: str | None
) -> Revision:
    progress.revisions_begun += 1
    revision = progress.revision = Revision(
        number=progress.revisions_begun,
        cause=cause,
        before=revisable_state(progress),
        threads=list(threads),
        request=request,
    )
    progress.go_to(Step.GATHER)
    progress.cycle, progress.draft_because, progress.feedback = 0, None, None
    progress.grant_attempts()
    progress.remarks += [
        Remark(
            author=each.author,
            text=each.body,
            about=each.place,
            hunk=each.hunk,
            url=each.url,
            thread=thread.id,
        )
        for thread in threads
        for each in thread.asks
        if each.can_write
    ]
    if request:
        take_reply(progress, request)
    return revision


def drop_revision(progress: Progress) -> None:
    """Back to what was last pushed. The worktree must be put back too, if anything has changed in it."""
    assert progress.revision is not None
    if progress.revision.judged or progress.revision.changed:
        progress.worker = Agent()  # It would remember work that is gone.
    before = Progress.model_validate(progress.revision.before)
    for name in REVISED:
        setattr(progress, name, getattr(before, name))
    progress.worker.replies_told = min(progress.worker.replies_told, len(progress.replies))
    progress.revision = progress.feedback = None
    progress.go_to(Step.FINISHED)


def ask_for_draft(progress: Progress, because: str) -> None:
    progress.draft_because = because
    progress.go_to(Step.PUBLISH)


def follow_ticket(progress: Progress, ticket: Ticket) -> bool:
    """Go back as far as an edit of the ticket requires. True if it was edited."""
    old = progress.brief
    new = progress.brief = Brief(
        title=ticket.title,
        description=ticket.description,
        goals=ticket.goals,
        kind=ticket.kind,
        attachments=ticket.attachments,
    )
    progress.notice = None
    if ticket.review and progress.work and not progress.stack:
        progress.work.base_branch = ticket.review.base  # A person may have retargeted the pull request.
    if progress.step is Step.FINISHED:
        # Started again: bring the branch up to date and prove it anew.
        progress.draft_because = None
        progress.grant_attempts()
        progress.go_to(Step.WRITE_TESTS if progress.tests.before_writing else Step.PROVE_GREEN)
    if old is None or old == new:
        return False
    progress.worker.briefed = progress.reviewer.briefed = False
    progress.grant_attempts()
    if progress.work:
        progress.work.reviewed = None
    if gate := progress.gates.get(progress.stage):
        gate.send_back(None)
    if SPEC in progress.context:
        approved = progress.gates["spec"].versions[-1]
        progress.context[SPEC] = approved.model_copy(update={"criteria": ticket.criteria}).document
    if progress.step.is_after(Step.PLAN) and (old.goals, old.kind) != (new.goals, new.kind):
        tests = progress.tests
        kept = {"old_code", "before_writing", "locked"} if new.kind is Kind.CHANGE else set()
        progress.tests = Tests(**tests.model_dump(include={"retired", *kept}))
        progress.feedback = None
        progress.go_to(Step.WRITE_TESTS if new.kind is Kind.CHANGE else Step.IMPLEMENT)
    elif progress.step.is_after(Step.REVISE) and (
        old.description != new.description or old.attachments != new.attachments
    ):
        progress.go_to(Step.IMPLEMENT)
    return True
