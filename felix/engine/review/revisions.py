"""Begin a revision, at a person's word or by a project's policy, or drop one."""

from contextlib import suppress
from typing import TYPE_CHECKING

from felix.domain.columns import Column
from felix.domain.dependencies import stack_of, why_held
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.projects import Project
from felix.domain.review import Origin, PullState, Review, Thread, waiting_threads
from felix.domain.text import count, some
from felix.domain.tickets import Proof, Ticket
from felix.engine.review.comments import changing_comments, sync_comments
from felix.engine.steering import at_rest, editing_run, progress_of
from felix.engine.tidy import put_away_worktree
from felix.pipeline import redirect
from felix.pipeline.progress import Progress, Step
from felix.pipeline.revisions import Cause

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def revise_for_comments(engine: Engine, ticket_id: int) -> Ticket:
    """GitHub is asked now, so that the revision takes exactly what is unresolved at this moment."""
    ticket = engine.store.tickets.get(ticket_id)
    _revisable(ticket, progress_of(engine, ticket))
    sync_comments(engine, ticket_id)
    return start_revision(engine, ticket_id, Cause.COMMENTS)


def start_revision(
    engine: Engine, ticket_id: int, cause: Cause, request: str | None = None, actor: str | None = None
) -> Ticket:
    with at_rest(engine, ticket_id), editing_run(engine, ticket_id, actor) as (ticket, progress):
        _revisable(ticket, progress)
        if actor != "felix" or ticket.column is Column.DEV_COMPLETE:
            begin_revision(engine, ticket, progress, cause, request)
    return ticket


def begin_revision(
    engine: Engine, ticket: Ticket, progress: Progress, cause: Cause, request: str | None = None
) -> None:
    """For a ticket and checkpoint that are being edited."""
    review = _revisable(ticket, progress)
    with changing_comments(engine, ticket) as comments:
        threads = waiting_threads(comments.values()) if cause is Cause.COMMENTS else []
        if cause is Cause.COMMENTS and not threads:
            ticket.notice = _nothing_to_do(review)
            return
        revision = redirect.begin_revision(progress, cause, threads, request)
        for comment_id in (each for thread in threads for each in thread.new):
            comments[comment_id].taken_in = revision.number
    assert ticket.review is not None
    seen_on = review.head if cause is Cause.CI else review.ci_seen_on
    ticket.review = ticket.review.model_copy(update={"ci_seen_on": seen_on, "hands_off": False})
    ticket.revising, ticket.stage, ticket.cycle = True, progress.stage, 0
    engine.board.enqueue(ticket)
    text = f"Revision {revision.number}: {_purpose(cause, review, threads)}"
    engine.journal.add(ticket, EventKind.REVISION, text, number=revision.number, cause=cause)
    if request:
        engine.journal.add(ticket, EventKind.REPLY, request, by=engine.signature())


def react(engine: Engine, ticket_id: int, project: Project) -> None:
    ticket = engine.store.tickets.get(ticket_id)
    review, policy, lookup = ticket.review, project.policy, engine.store.tickets.get
    if (
        ticket.column is not Column.DEV_COMPLETE
        or ticket.proof is Proof.STALE
        or not review
        or review.hands_off
        or ticket.taken_by
        or ticket.shelf == "ci"
    ):
        return
    stack = stack_of(ticket, lookup, project.branch) if ticket.predecessors else None
    if stack and stack.signature != review.stacked_on:
        # One that is itself being brought up to date comes first, or this would be done twice.
        if not why_held(ticket, lookup) and review.state is not PullState.CLOSED:
            start_revision(engine, ticket_id, Cause.STACK, actor="felix")
    elif (
        policy.revise_on_review and review.waiting and not review.unsubmitted and _has_review(engine, ticket)
    ):
        start_revision(engine, ticket_id, Cause.COMMENTS, actor="felix")
    elif policy.resolve_conflicts and review.conflicts:
        start_revision(engine, ticket_id, Cause.CONFLICT, actor="felix")
    elif policy.fix_ci and review.ci == "failed" and review.ci_seen_on != review.head:
        start_revision(engine, ticket_id, Cause.CI, actor="felix")


def drop_revision(engine: Engine, ticket_id: int) -> Ticket:
    with at_rest(engine, ticket_id):
        if (revision := progress_of(engine, engine.store.tickets.get(ticket_id)).revision) is None:
            raise FelixError(f"Ticket {ticket_id} has no revision under way.")
        put_away_worktree(engine, ticket_id, saved_as=f"revision-{revision.number}")
        with editing_run(engine, ticket_id) as (ticket, progress):
            redirect.drop_revision(progress)
            with changing_comments(engine, ticket) as comments:
                for comment in comments.values():
                    is_answered = comment.by_felix or f"{revision.key}/{comment.thread}" in comments
                    if comment.taken_in == revision.number and not is_answered:
                        comment.taken_in = None
            assert ticket.review and progress.evidence and progress.brief
            ticket.review = ticket.review.model_copy(update={"hands_off": True})
            is_current = (progress.brief.goals, progress.brief.kind) == (ticket.goals, ticket.kind)
            ticket.proof = progress.evidence.proof if is_current else Proof.STALE
            ticket.revising, ticket.stage, ticket.cycle = False, None, progress.cycle
            engine.board.place(ticket, Column.DEV_COMPLETE)
            engine.journal.add(ticket, EventKind.STOPPED, f"Revision {revision.number} was dropped.")
    engine.watcher.talk_seen.pop(ticket.pr_url or "", None)
    return ticket


def is_revisable(ticket: Ticket, progress: Progress) -> bool:
    with suppress(FelixError):
        return bool(_revisable(ticket, progress))
    return False


def _revisable(ticket: Ticket, progress: Progress) -> Review:
    if ticket.review is None or progress.step is not Step.FINISHED or ticket.activity:
        raise FelixError(f"Ticket {ticket.id} is not finished, so there is nothing to revise yet.")
    if ticket.proof is Proof.STALE:
        raise FelixError(f"Ticket {ticket.id} was edited since its run. Move it to In Progress first.")
    if ticket.review.state is PullState.CLOSED:
        raise FelixError(
            "Its pull request is closed. Reopen it, or move the card to In Progress for a new one."
        )
    return ticket.review


def _has_review(engine: Engine, ticket: Ticket) -> bool:
    """A remark in the conversation is no review, and an approval's own text asks for nothing."""
    return any(
        each.is_waiting
        and each.can_write
        and each.origin in (Origin.INLINE, Origin.REVIEW)
        and not each.approves
        for each in engine.store.comments.of(ticket.run_id or 0)
    )


def _nothing_to_do(review: Review) -> str:
    hints = {
        " Your review on GitHub is not submitted yet.": review.unsubmitted,
        " Comments from people without write access count only once you accept them.": review.from_strangers,
    }
    return "No comment is unresolved, so there was nothing to revise." + "".join(filter(hints.get, hints))


def _purpose(cause: Cause, review: Review, threads: list[Thread]) -> str:
    return {
        Cause.COMMENTS: f"{count(sum(len(thread.new) for thread in threads), 'comment')} to address.",
        Cause.STACK: "what it builds on has been revised or merged.",
        Cause.BY_HAND: "the worktree was handed back.",
        Cause.CI: f"CI failed on {review.head[:7]}.",
        Cause.CONFLICT: f"{review.base} has moved, and conflicts in {some(review.conflicts)}.",
    }.get(cause, "you asked for a change.")
