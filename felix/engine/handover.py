"""A person takes a worktree from its agent, and gives it back. Their changes are proven like any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.text import some
from felix.domain.tickets import Activity, Ticket
from felix.engine.places import existing_worktree, worktree_of
from felix.engine.review.revisions import begin_revision, is_revisable
from felix.engine.steering import editing_run, follow, refuse_if_spent
from felix.pipeline.progress import Progress, Step
from felix.pipeline.redirect import take_handwork
from felix.pipeline.revisions import Cause
from felix.pipeline.templates import render

if TYPE_CHECKING:
    from felix.engine.engine import Engine


@contextmanager
def taken_over(engine: Engine, ticket_id: int, person: str) -> Iterator[Ticket]:
    """Entered once the run has stopped. The card keeps its column and its place in the queue."""
    with engine.board.lock:
        with engine.board.editing(ticket_id) as ticket:
            if ticket.taken_by != person:
                ticket.refuse_if_taken()
            refuse_if_spent(ticket)
            worktree = existing_worktree(engine, ticket)
            ticket.taken_by = person
            if ticket.activity is Activity.RUNNING:
                ticket.activity = Activity.QUEUED
        engine.scheduler.stop(ticket_id)
    with engine.scheduler.holding(ticket_id):
        ticket = engine.store.tickets.get(ticket_id)
        if ticket.taken_by != person:
            raise FelixError(f"Ticket {ticket_id} was handed back meanwhile.")
        if not engine.store.runs.of(ticket).progress.get("before_handwork"):
            worktree.recover()
            if server := engine.workbench.dev_servers.get(ticket_id):
                server.stop_minding()
            tree = worktree.snapshot()
            with editing_run(engine, ticket_id) as (ticket, progress):
                progress.before_handwork = tree
            engine.journal.add(ticket, EventKind.NOTE, f"{person} has taken over the worktree.")
        yield ticket


def hand_back(engine: Engine, ticket_id: int, note: str) -> Ticket:
    with engine.scheduler.holding(ticket_id):
        ticket = engine.store.tickets.get(ticket_id)
        if not (person := ticket.taken_by):
            raise FelixError(f"Nobody has taken over ticket {ticket_id}.")
        engine.workbench.close_terminal(ticket_id)
        before, changed, ref = _keep_handwork(engine, ticket)
        if server := engine.workbench.dev_servers.get(ticket_id):
            server.mind_leftovers()
        with editing_run(engine, ticket_id) as (ticket, progress):
            ticket.taken_by = progress.before_handwork = None
            told = f"changed {some(changed)}. That is kept at {ref}" if changed else "changed no file"
            engine.journal.add(ticket, EventKind.NOTE, f"The worktree is handed back. {person} {told}.")
            if changed and progress.step is Step.PREPARE:
                ticket.notice = (
                    "A run that has not passed its setup begins from a fresh worktree. What was changed by "
                    f"hand is kept at {ref}."
                )
            elif changed or note:
                _go_on(engine, ticket, progress, before, changed, note)
    follow(engine, ticket)
    return ticket


def _keep_handwork(engine: Engine, ticket: Ticket) -> tuple[str, list[str], str | None]:
    """The tree before it, the paths that it changed, and the ref that keeps it."""
    worktree = worktree_of(engine, ticket)
    before = engine.store.runs.of(ticket).progress.get("before_handwork")
    if not before or not worktree.exists():
        return "", [], None
    tree = worktree.snapshot()
    changed = [change.path for change in worktree.clone.changes(before, tree)]
    return before, changed, worktree.keep(f"by-hand/{tree[:12]}", tree) if changed else None


def _go_on(
    engine: Engine, ticket: Ticket, progress: Progress, before: str, changed: list[str], note: str
) -> None:
    message = render("handed-back", changed=changed, note=note).strip()
    if is_revisable(ticket, progress):
        begin_revision(engine, ticket, progress, Cause.BY_HAND)
    has_tests = bool(engine.store.projects.get(ticket.project).test_checks)
    take_handwork(progress, message, before, changed, has_tests=has_tests)
    engine.journal.add(ticket, EventKind.REPLY, message, by=engine.signature())
    if ticket.column in (Column.BLOCKED, Column.DEV_COMPLETE):
        engine.board.enqueue(ticket)
