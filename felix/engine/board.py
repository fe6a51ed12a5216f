"""Every change to a ticket goes through here: committed first, then published."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from felix.domain.columns import Column
from felix.domain.deeds import deeds_between
from felix.domain.errors import FelixError
from felix.domain.people import FELIX
from felix.domain.tickets import Activity, Ticket
from felix.engine.acting import caller, current_act
from felix.engine.feed import Feed
from felix.store.store import Store
from felix.store.tickets import CARD_FIELDS

# What has just finished or blocked is what a person looks for.
NEWEST_ON_TOP = (Column.DEV_COMPLETE, Column.DONE, Column.BLOCKED)


class Board:
    def __init__(self, store: Store, feed: Feed, on_need: Callable[[Ticket], None]) -> None:
        self._on_need = on_need
        self._in_need: set[int] = set()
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
            self._changed, self._in_need = changed, set()
            try:
                with self._store.database.transaction():
                    yield
            finally:
                self._changed = None
            if changed:
                cards = [each.model_dump(mode="json", include=set(CARD_FIELDS)) for each in changed.values()]
                self._feed.publish("cards", cards=cards)
            for ticket in map(changed.__getitem__, self._in_need):
                if ticket.needs:
                    self._on_need(ticket)

    def add(self, new: list[Ticket], column: Column) -> None:
        """Their ids must have been chosen under the same hold of the lock."""
        with self.changing():
            self.place_all(new, column, self._store.tickets.last_position(column))
            self._store.tickets.add(new)
            self._store.tickets.record_moves([(None, ticket) for ticket in new], caller().name)
            self._note(*new)

    @contextmanager
    def editing(self, ticket_id: int, actor: str | None = None) -> Iterator[Ticket]:
        with self.editing_all([ticket_id], actor) as (ticket,):
            yield ticket

    @contextmanager
    def editing_all(self, ticket_ids: Sequence[int], actor: str | None = None) -> Iterator[list[Ticket]]:
        """The actor is whoever gave the command, unless another is named."""
        with self.changing():
            tickets = self._store.tickets.get_all(ticket_ids)
            earlier = [ticket.model_copy() for ticket in tickets]
            yield tickets
            changes = [(old, new) for old, new in zip(earlier, tickets, strict=True) if old != new]
            if changes:
                self._save(changes, actor or caller().name)

    def _save(self, changes: list[tuple[Ticket, Ticket]], actor: str) -> None:
        for old, new in changes:
            if actor != FELIX.name:
                old.refuse_if_felixs_own()
            is_put_away = new.shelf != old.shelf or (
                new.column is Column.DONE and old.column is not Column.DONE
            )
            if is_put_away and actor != FELIX.name:
                old.refuse_if_taken()
            is_used = new.activity or (old.column, old.revision) != (new.column, new.revision)
            if old.shelf == new.shelf == "deleted" and is_used and actor != FELIX.name:
                raise FelixError(f"Ticket {new.id} is deleted. Restore it first.")
            if new.shelf == "archived" and new.activity:
                new.shelf = None
            if actor == FELIX.name and old.needs != new.needs:
                self._in_need.add(new.id)
        store = self._store
        store.tickets.update(changes)
        store.tickets.record_moves(
            [(old.column, new) for old, new in changes if old.column is not new.column], actor
        )
        store.deeds.add(actor, [(new.id, deed) for old, new in changes for deed in deeds_between(old, new)])
        self._note(*(new for _, new in changes))
        if (act := current_act.get()) and actor == act.caller.name:
            for old, new in changes:
                act.before.setdefault(old.id, old)
                act.after[new.id] = new

    def place_all(self, tickets: Sequence[Ticket], column: Column, first: float | None = None) -> None:
        """In this order, where `place` would put one."""
        if first is None:
            first = self._usual_position(column) - (len(tickets) - 1) * (column in NEWEST_ON_TOP)
        for place, ticket in enumerate(tickets):
            self.place(ticket, column, first + place)

    def place(self, ticket: Ticket, column: Column, position: float | None = None) -> None:
        """For a ticket that is being edited. Entering In Progress or In Review joins the queue."""
        if column is not ticket.column:
            was_running = ticket.activity is Activity.RUNNING
            ticket.settle()
            ticket.cancelled = False
            if column in (Column.IN_PROGRESS, Column.IN_REVIEW):
                ticket.activity = Activity.RUNNING if was_running else Activity.QUEUED
                ticket.queued_at = time.time()
        ticket.column = column
        ticket.position = self._usual_position(column) if position is None else position

    def _usual_position(self, column: Column) -> float:
        tickets = self._store.tickets
        return tickets.first_position(column) if column in NEWEST_ON_TOP else tickets.last_position(column)

    def enqueue(self, ticket: Ticket) -> None:
        """A ticket that was paused keeps its place in the queue."""
        if not ticket.activity:
            self.place(ticket, Column.IN_REVIEW if ticket.revising else Column.IN_PROGRESS)
        ticket.waits_for = []
        ticket.activity, ticket.paused_until, ticket.pause_reason = Activity.QUEUED, None, None

    def position_before(self, neighbour: Ticket) -> float:
        tickets = self._store.tickets
        while (position := tickets.position_before(neighbour)) is None:
            tickets.respace(neighbour.column)
            self._feed.publish("cards", cards=tickets.cards())
            neighbour = tickets.get(neighbour.id)
        return position

    def _note(self, *tickets: Ticket) -> None:
        assert self._changed is not None
        self._changed |= {ticket.id: ticket for ticket in tickets}
