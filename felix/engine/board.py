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

    def add(self, ticket: Ticket) -> Ticket:
        tickets = self._store.tickets
        with self.lock:
            with self._store.database.transaction():
                ticket.id, ticket.position = tickets.next_id(), tickets.last_position(ticket.column)
                tickets.save(ticket)
                tickets.record_move(ticket.id, None, ticket.column, "user")
            self._publish(ticket)
        return ticket

    @contextmanager
    def editing(self, ticket_id: int, actor: str = "user") -> Iterator[Ticket]:
        """One transaction. If the body raises, nothing has changed."""
        tickets = self._store.tickets
        with self.lock:
            with self._store.database.transaction():
                ticket = tickets.get(ticket_id)
                before = ticket.model_copy()
                yield ticket
                if ticket != before:
                    tickets.save(ticket)
                if ticket.column is not before.column:
                    tickets.record_move(ticket.id, before.column, ticket.column, actor)
            if ticket != before:
                self._publish(ticket)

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

    def _publish(self, ticket: Ticket) -> None:
        self._feed.publish("cards", cards=[ticket.model_dump(mode="json", include=set(CARD_FIELDS))])
