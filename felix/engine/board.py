"""Every change to a ticket goes through here: committed first, then published."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from felix.domain.columns import Column
from felix.domain.tickets import Activity, Ticket
from felix.engine.feed import Feed
from felix.store.store import Store
from felix.store.tickets import CARD_FIELDS


class Board:
    def __init__(self, store: Store, feed: Feed) -> None:
        self._store = store
        self._feed = feed
        self.lock = store.database.lock
        self._changed: dict[int, Ticket] | None = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, however many tickets are edited or added within it. If it raises, none is."""
        with self.lock:
            if self._changed is not None:
                yield
                return
            changed: dict[int, Ticket] = {}
            self._changed = changed
            try:
                with self._store.database.transaction():
                    yield
            finally:
                self._changed = None
            if changed:
                cards = [each.model_dump(mode="json", include=set(CARD_FIELDS)) for each in changed.values()]
                self._feed.publish("cards", cards=cards)

    def add(self, new: list[Ticket], column: Column) -> None:
        """Their ids must have been chosen under the same hold of the lock."""
        with self.changing():
            first = self._store.tickets.last_position(column)
            for place, ticket in enumerate(new):
                self.place(ticket, column, first + place)
            self._store.tickets.add(new)
            self._note(*new)

    @contextmanager
    def editing(self, ticket_id: int, actor: str = "user") -> Iterator[Ticket]:
        tickets = self._store.tickets
        with self.changing():
            ticket = tickets.get(ticket_id)
            before = ticket.model_copy()
            yield ticket
            if ticket != before:
                tickets.save(ticket)
                self._note(ticket)
            if ticket.column is not before.column:
                tickets.record_move(ticket.id, before.column, ticket.column, actor)

    def place(self, ticket: Ticket, column: Column, position: float | None = None) -> None:
        """For a ticket that is being edited. Entering In Progress or In Review joins the queue."""
        if column is not ticket.column:
            was_running = ticket.activity is Activity.RUNNING
            ticket.settle()
            ticket.cancelled = False
            if column in (Column.IN_PROGRESS, Column.IN_REVIEW):
                ticket.activity = Activity.RUNNING if was_running else Activity.QUEUED
                ticket.queued_at = time.time()
        if position is None:
            # What has just finished or blocked is what a person looks for.
            on_top = column in (Column.DEV_COMPLETE, Column.DONE, Column.BLOCKED)
            tickets = self._store.tickets
            position = tickets.first_position(column) if on_top else tickets.last_position(column)
        ticket.column, ticket.position = column, position

    def enqueue(self, ticket: Ticket) -> None:
        """A ticket that was paused keeps its place in the queue."""
        if not ticket.activity:
            self.place(ticket, Column.IN_REVIEW if ticket.revising else Column.IN_PROGRESS)
        ticket.waits_for = []
        ticket.activity, ticket.paused_until, ticket.pause_reason = Activity.QUEUED, None, None

    def position_before(self, ticket_id: int) -> float:
        tickets = self._store.tickets
        while (position := tickets.position_before(neighbour := tickets.get(ticket_id))) is None:
            tickets.respace(neighbour.column)
            self._feed.publish("cards", cards=tickets.cards())
        return position

    def _note(self, *tickets: Ticket) -> None:
        assert self._changed is not None
        self._changed |= {ticket.id: ticket for ticket in tickets}
