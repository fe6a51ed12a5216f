"""A subscriber takes a snapshot, then asks for the numbered changes after it."""

from typing import Annotated, Any

from pydantic import Field

from felix.domain.events import EventFilter, EventId
from felix.domain.tickets import TicketId
from felix.engine.commands.settings import shared_status
from felix.engine.engine import Engine
from felix.store.database import Row


def snapshot(engine: Engine, compact: bool = False) -> dict[str, Any]:
    """The whole board. With `compact`, `cards` is JSON text: a row of field names, then one for each card."""
    with engine.board.lock:
        return {
            "type": "snapshot",
            "epoch": engine.feed.epoch,
            "number": engine.feed.number,
            "cards": engine.store.tickets.cards_as_text() if compact else engine.store.tickets.cards(),
            "projects": engine.store.projects.all(),
            "status": shared_status(engine),
        }


def watch(
    engine: Engine, epoch: str, after: int, timeout: Annotated[float, Field(ge=0, le=30)] = 1
) -> list[dict[str, Any]] | None:
    """Waits for the changes after that number. Null means a gap: take a new snapshot."""
    return engine.feed.after(epoch, after, timeout)


def events(
    engine: Engine,
    ticket_id: TicketId,
    after: EventId | None = None,
    before: EventId = 2**62,
    limit: Annotated[int, Field(ge=1, le=10_000)] = 500,
    only: EventFilter | None = None,
) -> list[Row]:
    """The first events after an id, or else the last ones before an id or the end. Oldest first."""
    if not after:  # Whoever follows a log is told of each batch, and need not hurry the next.
        engine.store.tickets.get(ticket_id)
        engine.journal.flush()
    if after is not None:
        return engine.store.events.after(ticket_id, after, limit, only or EventFilter())
    return engine.store.events.before(ticket_id, before, limit, only or EventFilter())


def count_events(engine: Engine, ticket_id: TicketId, only: EventFilter) -> int:
    return engine.store.events.count(ticket_id, only)
