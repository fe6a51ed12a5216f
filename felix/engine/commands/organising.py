"""Finding tickets, and changing many at once."""

from typing import Annotated

from pydantic import Field

from felix.domain.columns import Column, Priority
from felix.domain.errors import FelixError
from felix.domain.tickets import MOST_LABELS, Label, ManyIds, Ticket, TicketId
from felix.engine.acting import caller
from felix.engine.adding import spelled
from felix.engine.commands.moves import cancelling
from felix.engine.engine import Engine
from felix.store.database import Row

SearchText = Annotated[str, Field(max_length=500)]
Labels = Annotated[list[Label], Field(max_length=MOST_LABELS)]


def search_tickets(engine: Engine, text: SearchText) -> list[int]:
    """The ids of those whose title, description, criteria, labels or #number hold every word."""
    return engine.store.tickets.search(text)


def label_tickets(
    engine: Engine, ids: ManyIds, add: Labels | None = None, remove: Labels | None = None
) -> list[Ticket]:
    """Add and remove labels. One that the board has already keeps its spelling."""
    with engine.board.editing_all(ids) as tickets:
        added, removed = spelled(engine, add or []), {label.casefold() for label in remove or ()}
        for ticket in tickets:
            ticket.labels = [
                each for each in dict.fromkeys([*ticket.labels, *added]) if each.casefold() not in removed
            ]
            if len(ticket.labels) > MOST_LABELS:
                raise FelixError(
                    f"#{ticket.id} would have {len(ticket.labels)} labels, and the limit is {MOST_LABELS}."
                )
    return tickets


def prioritise_tickets(engine: Engine, ids: ManyIds, priority: Priority) -> list[Ticket]:
    """A free slot takes the queued ticket with the highest priority."""
    with engine.board.editing_all(ids) as tickets:
        for ticket in tickets:
            ticket.priority = priority
    engine.scheduler.reconsider()
    return tickets


def archive_tickets(engine: Engine, ids: ManyIds) -> list[Ticket]:
    """Take tickets off the board, and change nothing else. One that is set to work again comes back."""
    with engine.board.editing_all(ids) as tickets:
        for ticket in tickets:
            if ticket.activity and not ticket.taken_by:
                raise FelixError(f"#{ticket.id} is being worked on. Stop it before you archive it.")
            ticket.shelf = ticket.shelf or "archived"
    return tickets


def delete_tickets(engine: Engine, ids: ManyIds) -> list[Ticket]:
    """Cancel tickets and take them off the board. Their text, history and work are kept."""
    with cancelling(engine, ids) as tickets:
        for ticket in tickets:
            ticket.shelf = "deleted"
    return tickets


def restore_tickets(engine: Engine, ids: ManyIds) -> list[Ticket]:
    """Bring back archived tickets as they were, and deleted ones that were not done to the Backlog."""
    with engine.board.editing_all(ids) as tickets:
        engine.board.place_all(
            [each for each in tickets if each.shelf == "deleted" and each.cancelled], Column.BACKLOG
        )
        for ticket in tickets:
            ticket.shelf = None
    return tickets


def undo(engine: Engine, id: TicketId | None = None) -> list[Ticket]:
    """Undo your latest move, archiving, deletion, label or priority; with `id`, that ticket's latest."""
    return engine.undoing.undo(caller().name, id)


def list_deeds(engine: Engine, id: TicketId) -> list[Row]:
    """Who did what to a ticket, oldest first. `replaced` is the text that an edit overwrote."""
    return engine.store.deeds.of(engine.store.tickets.get(id).id)
