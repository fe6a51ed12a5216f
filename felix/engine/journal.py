"""Run events: redacted as they arrive, and written in batches."""

import logging
import threading
import time
from typing import Any

from felix.domain.errors import FelixError
from felix.domain.events import Event, EventKind
from felix.domain.redaction import Redactor
from felix.domain.tickets import Ticket
from felix.engine.feed import Feed
from felix.store.store import Store

BATCH_SECONDS = 0.1
LARGE_BATCH = 2000  # Is not kept waiting.
STEP_SECONDS = 5
RETRY_SECONDS = 1
QUIET_SECONDS = 10
# What a card says that its agent is doing.
DOING = {
    EventKind.READ: "Read",
    EventKind.SEARCH: "Searched",
    EventKind.EDIT: "Edited",
    EventKind.COMMAND: "$",
}

logger = logging.getLogger(__name__)


class Journal:
    def __init__(self, store: Store, feed: Feed, redact: Redactor) -> None:
        self._store = store
        self._feed = feed
        self._redact = redact
        self._pending: list[Event] = []
        self._adding = threading.Lock()
        self._stepped_at: dict[int, float] = {}
        self._wake = threading.Event()
        self._hurry = threading.Event()
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._write_batches, name="felix-journal", daemon=True)
        self._writer.start()

    def add(self, ticket: Ticket, kind: EventKind, text: str, /, **data: Any) -> None:
        self.add_past(ticket, time.time(), ticket.stage, kind, text, data)

    def add_past(
        self, ticket: Ticket, at: float, stage: str | None, kind: EventKind, text: str, data: dict[str, Any]
    ) -> None:
        event = Event(
            id=0,
            ticket_id=ticket.id,
            run_id=ticket.run_id,
            at=at,
            stage=stage,
            cycle=ticket.cycle,
            kind=kind,
            text=self._redact(text),
            data=data and self._redact.within(data),
        )
        with self._adding:
            self._pending.append(event)
        if not self._wake.is_set():
            self._wake.set()
        if len(self._pending) == LARGE_BATCH:
            self._hurry.set()

    def flush(self) -> None:
        with self._store.database.lock:
            batch = self._pending[:]
            if not batch:
                return
            last_id = self._store.events.last_id()
            for number, event in enumerate(batch, start=last_id + 1):
                event["id"] = number
            steps = self._steps_in(batch)
            self._store.events.append(batch, outdates_facts=bool(steps))
            with self._adding:
                del self._pending[: len(batch)]
            self._stepped_at |= dict.fromkeys(steps, batch[-1]["at"])
            self._announce(batch, steps)

    def close(self) -> None:
        self._closed.set()
        self._wake.set()
        self._hurry.set()
        self._writer.join()
        self.flush()

    def _steps_in(self, batch: list[Event]) -> set[int]:
        """The tickets whose summaries are worth working out again. Output alone changes only their clocks."""
        return {
            event["ticket_id"]
            for event in batch
            if event["kind"] != EventKind.OUTPUT
            or event["at"] > self._stepped_at.get(event["ticket_id"], 0) + STEP_SECONDS
        }

    def _announce(self, batch: list[Event], steps: set[int]) -> None:
        """Subscribers hear only that there is more, and fetch as much as they can show."""
        last_ids = {event["ticket_id"]: event["id"] for event in batch}
        doing = {event["ticket_id"]: event for event in batch if event["kind"] in DOING}
        with self._feed.together:
            for ticket_id, last_id in last_ids.items():
                event = doing.get(ticket_id)
                line = event and f"{DOING[EventKind(event['kind'])]} {event['text'][:120]}"
                self._feed.publish(
                    "events", ticket_id=ticket_id, last_id=last_id, doing=line, is_step=ticket_id in steps
                )

    def _write_batches(self) -> None:
        while not self._closed.is_set():
            if not self._wake.wait(QUIET_SECONDS):
                self._store.settle()
                continue
            self._wake.clear()
            try:
                self.flush()
            except FelixError as error:
                logger.error("Events are waiting to be stored: %s", error)
                self._wake.set()
                self._closed.wait(RETRY_SECONDS)
            self._hurry.wait(BATCH_SECONDS)
            self._hurry.clear()
