"""How a person changes the course of a run that has stopped."""

from felix.domain.columns import Kind
from felix.domain.tickets import Ticket
from felix.pipeline.progress import Brief, Progress, Step, Tests


def take_reply(progress: Progress, reply: str) -> None:
    progress.replies.append(reply)
    progress.draft_because = progress.report = None
    progress.grant_attempts()
    if progress.step.is_after(Step.IMPLEMENT):
        progress.go_to(Step.IMPLEMENT)


def ask_for_draft(progress: Progress, because: str) -> None:
    progress.draft_because = because
    progress.go_to(Step.PUBLISH)


def follow_ticket(progress: Progress, ticket: Ticket) -> bool:
    """Go back as far as an edit of the ticket requires. True if it was edited."""
    old = progress.brief
    new = progress.brief = Brief(
        title=ticket.title, description=ticket.description, goals=ticket.goals, kind=ticket.kind
    )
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
    if progress.step.is_after(Step.EXPLORE) and (old.goals, old.kind) != (new.goals, new.kind):
        tests = progress.tests
        kept = {"old_code", "before_writing", "locked"} if new.kind is Kind.CHANGE else set()
        progress.tests = Tests(**tests.model_dump(include={"retired", *kept}))
        progress.feedback = None
        progress.go_to(Step.WRITE_TESTS if new.kind is Kind.CHANGE else Step.IMPLEMENT)
    elif progress.step.is_after(Step.IMPLEMENT) and old.description != new.description:
        progress.go_to(Step.IMPLEMENT)
    return True
