"""What commands share when they change the course of a ticket's run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.tickets import Activity, Ticket

if TYPE_CHECKING:
    from felix.engine.engine import Engine
    from felix.pipeline.progress import Progress


def follow(engine: "Engine", ticket: Ticket) -> None:
    """Start or stop the run, to match the card."""
    if ticket.activity:
        engine.scheduler.offer(ticket.id)
    else:
        engine.scheduler.stop(ticket.id)


@contextmanager
def at_rest(engine: "Engine", ticket_id: int) -> Iterator[None]:
    def refuse_if_running() -> None:
        if engine.store.tickets.get(ticket_id).activity is Activity.RUNNING:
            raise FelixError(f"Ticket {ticket_id} is running. Pause or stop it first.")

    with engine.scheduler.holding(ticket_id, while_waiting=refuse_if_running):
        yield


def refuse_if_merged(ticket: Ticket) -> None:
    if ticket.is_merged:
        raise FelixError(f"Ticket {ticket.id} is merged. Write a new ticket, or start this one over.")


def progress_of(engine: "Engine", ticket: Ticket) -> "Progress":
    from felix.pipeline.progress import Progress

    return Progress.model_validate(engine.store.runs.of(ticket).progress)


@contextmanager
def editing_run(engine: "Engine", ticket_id: int, actor: str = "user") -> Iterator[tuple[Ticket, "Progress"]]:
    """Edit a ticket and its checkpoint in one transaction. The ticket must be at rest."""
    from felix.pipeline.progress import Progress

    runs = engine.store.runs
    with engine.board.editing(ticket_id, actor) as ticket:
        refuse_if_merged(ticket)
        run = runs.of(ticket)
        ticket.run_id = run.id
        progress = Progress.model_validate(run.progress)
        yield ticket, progress
        run.progress = progress.model_dump(mode="json")
        runs.save(run)
    follow(engine, ticket)
