"""Remove a ticket's worktree, once its work is safe under a ref."""

from typing import TYPE_CHECKING

from felix.domain.events import EventKind
from felix.domain.stops import StopSignal
from felix.git.clone import Clone
from felix.git.worktree import Worktree
from felix.home.workspace import ProjectPlaces, TicketPlaces
from felix.pipeline.progress import Progress

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def put_away_worktree(engine: "Engine", ticket_id: int) -> None:
    """The caller must be holding the ticket, so that no run is using the worktree."""
    ticket = engine.store.tickets.get(ticket_id)
    if ticket.worktree is None or ticket.run_id is None:
        return
    project = ProjectPlaces(engine.home.workspace / engine.store.projects.get(ticket.project).directory)
    worktree = Worktree(Clone(project.clone, StopSignal()), TicketPlaces(project, ticket.id))
    run = engine.store.runs.get(ticket.run_id)
    progress = Progress.model_validate(run.progress)
    if worktree.exists() and progress.work:
        worktree.recover()
        progress.work.tree = worktree.snapshot()
        ref = worktree.keep(f"run-{run.id}", progress.work.tree)
        run.progress = progress.model_dump(mode="json")
        engine.store.runs.save(run)
        engine.journal.add(
            ticket, EventKind.NOTE, f"The worktree is removed. Its work is at {ref} in {project.clone}."
        )
    worktree.remove()
    with engine.board.editing(ticket_id, "felix") as edited:
        edited.worktree = None
