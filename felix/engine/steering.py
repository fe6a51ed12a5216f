"""What commands share when they change the course of a ticket's run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.tickets import Activity, Purpose, Ticket

if TYPE_CHECKING:
    from felix.engine.engine import Engine
    from felix.pipeline.progress import Progress
    from felix.store.runs import Runs


def follow(engine: Engine, *tickets: Ticket) -> None:
    """Start or stop each run, to match its card."""
    if stopped := [ticket.id for ticket in tickets if not ticket.activity]:
        engine.scheduler.stop(*stopped)
    if started := [ticket.id for ticket in tickets if ticket.activity]:
        engine.scheduler.offer(*started)


@contextmanager
def at_rest(engine: Engine, ticket_id: int) -> Iterator[None]:
    def refuse_if_running() -> None:
        engine.store.tickets.get(ticket_id).refuse_if_running()

    engine.store.tickets.get(ticket_id).refuse_if_felixs_own()
    with engine.scheduler.holding(ticket_id, while_waiting=refuse_if_running):
        engine.store.tickets.get(ticket_id).refuse_if_taken()
        yield


def tidied(engine: Engine, ticket: Ticket) -> Ticket:
    """The ticket as it is now, after any clearing up that its column calls for."""
    if ticket.run_id is None or ticket.column is not Column.DONE:
        return engine.store.tickets.get(ticket.id)
    from felix.engine.tidy import tidy_if_done

    return tidy_if_done(engine, ticket.id)


def redraft_if_gated(engine: Engine, ticket_id: int) -> Ticket:
    """After an edit, what waits for approval was drafted for another ticket. Auto-pilot may also pass it."""
    with engine.board.editing(ticket_id) as ticket:
        awaits_race = ticket.is_racing and ticket.activity is Activity.WAITING
        if is_gated := ticket.activity is Activity.APPROVAL or awaits_race:
            engine.board.enqueue(ticket)
    if is_gated:
        follow(engine, ticket)
    return ticket


def refuse_if_spent(ticket: Ticket) -> None:
    ticket.refuse_if_felixs_own()
    if ticket.is_merged:
        raise FelixError(f"Ticket {ticket.id} is merged. Write a new ticket, or start this one over.")
    if ticket.purpose is not Purpose.BUILD and ticket.run_id and not ticket.stage and not ticket.activity:
        raise FelixError(f"Ticket {ticket.id} has made its tickets. Start it over to have new ones proposed.")


def progress_of(engine: Engine, ticket: Ticket) -> Progress:
    from felix.pipeline.progress import Progress

    return Progress.model_validate(engine.store.runs.of(ticket).progress)


@contextmanager
def editing_progress(runs: Runs, ticket: Ticket) -> Iterator[Progress]:
    """The checkpoint of the ticket's run, which it is given if it has none."""
    from felix.pipeline.progress import Progress

    run = runs.of(ticket)
    ticket.run_id, progress = run.id, Progress.model_validate(run.progress)
    yield progress
    run.progress = progress.model_dump(mode="json")
    runs.save(run)


@contextmanager
def editing_run(
    engine: Engine, ticket_id: int, actor: str | None = None
) -> Iterator[tuple[Ticket, Progress]]:
    """Edit a ticket and its checkpoint in one transaction. The ticket must be at rest."""
    with engine.board.editing(ticket_id, actor) as ticket:
        refuse_if_spent(ticket)
        with editing_progress(engine.store.runs, ticket) as progress:
            yield ticket, progress
    follow(engine, ticket)
