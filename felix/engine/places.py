"""A ticket's worktree and sandbox, outside a run."""

from typing import TYPE_CHECKING, Any

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.stops import StopSignal
from felix.domain.tickets import Ticket
from felix.git.clone import Clone
from felix.git.worktree import Worktree
from felix.home.workspace import ProjectPlaces, TicketPlaces
from felix.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def worktree_of(engine: Engine, ticket: Ticket) -> Worktree:
    project = ProjectPlaces.of(engine.home, engine.store.projects.get(ticket.project))
    return Worktree(Clone(project.clone, StopSignal()), TicketPlaces(project, ticket.id))


def existing_worktree(engine: Engine, ticket: Ticket) -> Worktree:
    if ticket.worktree is None or not (worktree := worktree_of(engine, ticket)).exists():
        raise FelixError(f"Ticket {ticket.id} has no worktree. It gets one when it next runs.")
    return worktree


def sandbox_of(engine: Engine, ticket: Ticket, stop: StopSignal) -> Sandbox:
    """It logs nothing: what people run is no part of a run's record."""
    grants, places = engine.store.projects.get(ticket.project).grants, worktree_of(engine, ticket).places
    return Sandbox(engine.home, places, grants, stop, _no_log, confined=engine.sandbox_problem() is None)


def _no_log(kind: EventKind, text: str, /, **data: Any) -> None:
    pass
