"""A pool of three threads that take queued tickets by priority, and then first in, first out."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from felix.domain.errors import FelixError
from felix.domain.stops import StopSignal
from felix.domain.tickets import Activity, Ticket
from felix.engine.board import Board
from felix.engine.waiting import waits
from felix.store.store import Store

SLOTS = 3
SHUTDOWN_SECONDS = 4
RETRY_SECONDS = 5

logger = logging.getLogger(__name__)


class Scheduler:
    """Daemon threads, because ThreadPoolExecutor's are joined at exit before anything can stop them."""

    def __init__(self, store: Store, board: Board, work: Callable[[int, StopSignal], None]) -> None:
        self._store = store
        self._board = board
        self._work = work
        self._changed = threading.Condition(board.lock)
        self._claims: dict[int, StopSignal] = {}
        self._threads: list[threading.Thread] = []
        self._only: set[int] | None = None
        self._closing = False
        self._suspensions = 0
        self._holds: set[float] = set()

    @property
    def held_until(self) -> float:
        """The queue is held only for as long as a ticket that met the limit is waiting."""
        return self._queue_held_until(self._store.tickets.active())

    @property
    def is_started(self) -> bool:
        return bool(self._threads)

    def is_using(self, ticket_id: int) -> bool:
        return ticket_id in self._claims

    def holders(self, active: list[Ticket]) -> list[Ticket]:
        """The tickets whose files others must keep off: those that will finish without a person."""
        return [each for each in active if each.touches and not each.is_held_by_user and self._is_ours(each)]

    def start(self, *, whole_queue: bool) -> None:
        """Without `whole_queue`, only tickets that are offered from now on are run."""
        self._only = None if whole_queue else set()
        self._threads = [
            threading.Thread(target=self._serve, name=f"felix-run-{n}", daemon=True) for n in range(SLOTS)
        ]
        for thread in self._threads:
            thread.start()

    def offer(self, *ticket_ids: int) -> None:
        with self._changed:
            if self._only is not None:
                self._only.update(ticket_ids)
            self.reconsider()

    def reconsider(self) -> None:
        """Call it when something may have ended or begun a wait."""
        with self._changed:
            if any(map(self._may_take, self._settle_waits())):
                self._changed.notify_all()

    def hold_queue(self, until: float) -> None:
        with self._changed:
            self._holds = {until, *(each for each in self._holds if each > time.time())}
            self._changed.notify_all()

    def stop(self, *ticket_ids: int) -> None:
        with self._changed:
            for signal in filter(None, map(self._claims.get, ticket_ids)):
                signal.set()
            self.reconsider()

    @contextmanager
    def holding(self, ticket_id: int, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Wait for the ticket's run to wind down, and keep another from starting."""
        with self._changed:
            while ticket_id in self._claims:
                while_waiting()
                self._changed.wait(1)
            self._claims[ticket_id] = StopSignal()
        try:
            yield
        finally:
            self._release(ticket_id)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Stop every run, and start none for a while."""
        with self._changed:
            self._suspensions += 1
            for signal in self._claims.values():
                signal.set()
            self._changed.wait_for(lambda: not self._claims)
        try:
            yield
        finally:
            with self._changed:
                self._suspensions -= 1
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            for signal in self._claims.values():
                signal.set()
            self._changed.notify_all()
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _serve(self) -> None:
        while not self._closing:
            try:
                if (ticket_id := self._claim_next()) is not None:
                    try:
                        self._work(ticket_id, self._claims[ticket_id])
                    finally:
                        self._release(ticket_id)
            except Exception as error:
                # Only a failing database gets this far. The slot must outlive that.
                logger.error(
                    "A run's state could not be stored: %s", error, exc_info=not isinstance(error, FelixError)
                )
                time.sleep(RETRY_SECONDS)

    def _claim_next(self) -> int | None:
        with self._changed:
            while not self._closing:
                active = self._settle_waits()
                waiting = list(filter(self._may_take, active))
                held_until = self._queue_held_until(active)
                starts = [max(ticket.paused_until or 0, held_until) for ticket in waiting]
                now = time.time()
                for ticket, start in zip(waiting, starts, strict=True):
                    if start <= now:
                        with self._board.editing(ticket.id) as claimed:
                            claimed.activity, claimed.waits_for = Activity.RUNNING, []
                            claimed.paused_until = claimed.pause_reason = None
                        self._claims[ticket.id] = StopSignal()
                        return ticket.id
                self._changed.wait(min(starts) - now if starts else None)
        return None

    def _settle_waits(self) -> list[Ticket]:
        """Mark each queued ticket that must wait, and queue each that need not. Returns all active."""
        active = self._stop_lone_entrants(self._store.tickets.active())
        holders = {ticket.id for ticket in (*self.holders(active), *(each for each in active if each.entry))}
        changes = []
        for ticket, wait in waits(self._store, active, holders):
            wanted = (Activity.WAITING, *wait) if wait else (Activity.QUEUED, [], None)
            if wanted != (ticket.activity, ticket.waits_for, ticket.pause_reason):
                changes.append((ticket.id, wanted))
        if not changes:
            return active
        with self._board.changing():
            for ticket_id, wanted in changes:
                with self._board.editing(ticket_id, "felix") as ticket:
                    ticket.activity, ticket.waits_for, ticket.pause_reason = wanted
        return self._store.tickets.active()

    def _stop_lone_entrants(self, active: list[Ticket]) -> list[Ticket]:
        """An entrant runs only while its ticket does. Returns those that are still active."""
        racing = {ticket.id for ticket in active if ticket.is_racing}
        if not (lone := [each.id for each in active if each.entry and each.parent not in racing]):
            return active
        with self._board.editing_all(lone, "felix") as entrants:
            for entrant in entrants:
                entrant.settle()
        for signal in filter(None, map(self._claims.get, lone)):
            signal.set()
        return [each for each in active if each.id not in lone]

    def _queue_held_until(self, active: list[Ticket]) -> float:
        return max(self._holds.intersection(ticket.paused_until for ticket in active), default=0)

    def _may_take(self, ticket: Ticket) -> bool:
        is_free = not (self._suspensions or ticket.is_held_by_user or ticket.id in self._claims)
        return is_free and ticket.activity is not Activity.WAITING and self._is_ours(ticket)

    def _is_ours(self, ticket: Ticket) -> bool:
        return self._only is None or (ticket.parent if ticket.entry else ticket.id) in self._only

    def _release(self, ticket_id: int) -> None:
        with self._changed:
            del self._claims[ticket_id]
            self._changed.notify_all()
