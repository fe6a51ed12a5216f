"""Remove a ticket's worktree, once its work is safe under a ref."""

from typing import TYPE_CHECKING

from felix.domain.columns import Column
from felix.domain.events import EventKind
from felix.domain.tickets import Ticket
from felix.engine.places import worktree_of
from felix.pipeline.progress import Progress

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def tidy_if_done(engine: "Engine", ticket_id: int) -> Ticket:
    ticket = engine.store.tickets.get(ticket_id)
    if ticket.run_id is not None and ticket.column is Column.DONE:
        with engine.scheduler.holding(ticket_id):
            if engine.store.tickets.get(ticket_id).column is Column.DONE:
                put_away_worktree(engine, ticket_id)
    return engine.store.tickets.get(ticket_id)


def put_away_worktree(engine: "Engine", ticket_id: int, saved_as: str = "") -> None:
    """The caller must be holding the ticket, so that no run is using the worktree."""
    ticket = engine.store.tickets.get(ticket_id)
    if ticket.worktree is None or ticket.run_id is None:
        return
    engine.workbench.clear(ticket_id)
    worktree = worktree_of(engine, ticket)
    run = engine.store.runs.get(ticket.run_id)
    progress = Progress.model_validate(run.progress)
    if worktree.exists() and progress.work:
        worktree.recover()
        progress.work.tree, progress.before_handwork = worktree.snapshot(), None
        ref = worktree.keep(f"run-{run.id}-{saved_as}".rstrip("-"), progress.work.tree)
        run.progress = progress.model_dump(mode="json")
        engine.store.runs.save(run)
        engine.journal.add(
            ticket, EventKind.NOTE, f"The worktree is removed. Its work is at {ref} in {worktree.clone.path}."
        )
    worktree.remove()
    if ticket.is_merged:
        worktree.clone.git("update-ref", "-d", f"refs/heads/{ticket.branch}")
    with engine.board.editing(ticket_id, "felix") as edited:
        edited.worktree = edited.taken_by = None
