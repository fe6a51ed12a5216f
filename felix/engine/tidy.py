"""Remove a ticket's worktree, once its work is safe under a ref."""

from typing import TYPE_CHECKING

from felix.agents.transcripts import forget
from felix.domain.columns import Column
from felix.domain.events import EventKind
from felix.domain.tickets import Ticket
from felix.engine.places import worktree_of
from felix.engine.steering import editing_progress, progress_of
from felix.git.packing import pack_if_due

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def tidy_if_done(engine: Engine, ticket_id: int) -> Ticket:
    ticket = engine.store.tickets.get(ticket_id)
    if ticket.run_id is not None and ticket.column is Column.DONE:
        with engine.scheduler.holding(ticket_id):
            if engine.store.tickets.get(ticket_id).column is Column.DONE:
                put_away_worktree(engine, ticket_id)
    return engine.store.tickets.get(ticket_id)


def put_away_entrants(engine: Engine, parent_id: int) -> None:
    """They stop. If their race goes on later, their worktrees are rebuilt."""
    for entrant in engine.store.tickets.entrants_at_work(parent_id):
        with engine.board.editing(entrant.id, "felix") as stopped:
            if stopped.activity:
                stopped.settle()
        engine.scheduler.stop(entrant.id)
        with engine.scheduler.holding(entrant.id):
            put_away_worktree(engine, entrant.id)


def put_away_worktree(engine: Engine, ticket_id: int, saved_as: str = "") -> None:
    """The caller must be holding the ticket, so that no run is using the worktree."""
    ticket = engine.store.tickets.get(ticket_id)
    if ticket.worktree is None or ticket.run_id is None:
        return
    if ticket.stage == "race":
        put_away_entrants(engine, ticket_id)
    engine.workbench.clear(ticket_id)
    worktree = worktree_of(engine, ticket)
    if ref := save_work(engine, ticket, saved_as, stays=False):
        engine.journal.add(
            ticket, EventKind.NOTE, f"The worktree is removed. Its work is at {ref} in {worktree.clone.path}."
        )
    worktree.remove()
    _forget_transcripts(engine, ticket)
    if ticket.is_merged:
        worktree.clone.git("update-ref", "-d", f"refs/heads/{ticket.branch}")
    with engine.board.editing(ticket_id, "felix") as edited:
        edited.worktree = edited.taken_by = None
    pack_if_due(worktree.clone)


def _forget_transcripts(engine: Engine, ticket: Ticket) -> None:
    """All but those that the ticket, or the next in its chain, could go on from."""
    progress = progress_of(engine, ticket)
    is_over = ticket.is_merged and not ticket.chain
    current = () if is_over else (progress.worker.conversation, progress.reviewer.conversation)
    forget(engine.home, (each for each in progress.conversations if each not in current))


def save_work(engine: Engine, ticket: Ticket, saved_as: str = "", *, stays: bool = True) -> str | None:
    """Take what a stage left unfinished into the checkpoint. Returns the ref that keeps it."""
    worktree = worktree_of(engine, ticket)
    if not worktree.exists():
        return None
    with editing_progress(engine.store.runs, ticket) as progress:
        if progress.work is None:
            return None
        worktree.recover()
        progress.work.tree = worktree.snapshot()
        progress.before_handwork = progress.before_handwork if stays else None
        return worktree.keep(f"run-{ticket.run_id}-{saved_as}".rstrip("-"), progress.work.tree)
