"""A run's record and events, in files that need no database. The board is told of them when it can be."""

import json
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from pydantic import ValidationError

from felix.client.connection import Connection, Duty
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.home.paths import Home, write_private
from felix.home.spare import existing_roots, with_room
from felix.ops.masking import Masker
from felix.ops.record import Record
from felix.ops.telling import report_text

KEPT_COPIES_SECONDS = 30 * 86_400
EVENTS_AT_ONCE = 20  # Each may hold a quarter of a megabyte, and a request eight.
Event = dict[str, Any]


class Logbook:
    def __init__(
        self, home: Home, record: Record, on_event: Callable[[Event], None], directory: Path | None = None
    ) -> None:
        self.home, self.record, self.mask = home, record, Masker(home)
        self._on_event = on_event
        self._directory = directory
        self._writing = threading.RLock()
        self._publishing = threading.Lock()
        self._published = 0
        self.events: list[Event] = []
        with suppress(OSError, ValueError):
            self.events = json.loads((directory / "events.json").read_bytes()) if directory else []

    def log(self, kind: EventKind, text: str, /, **data: Any) -> None:
        event = {
            "at": time.time(),
            "stage": self.record.stage,
            "cycle": 0,
            "kind": kind,
            "text": self.mask(text),
            "data": self.mask.within(data),
        }
        with self._writing:
            self.events.append(event)
            self._on_event(event)

    def save(self) -> None:
        """Moves on to the next place with room, if this one has filled up."""
        with self._writing:
            with suppress(OSError):
                if self._directory:
                    return self._write(self._directory)
            for root in with_room(self.home):
                with suppress(OSError):
                    return self._write(root / self.record.id)
        raise FelixError(
            "No disk has room for the record of this run. Name a directory that has in FELIX_SPARE_DIRS."
        )

    def publish(self) -> bool:
        """False if the database cannot take it now. Sending the same again adds nothing."""
        with self._publishing:
            with self._writing:
                record, events = self.record.model_copy(deep=True), self.events[:]
            run = record.model_dump(
                include={"id", "problem", "stage", "verdict", "cost_usd", "started_at", "ended_at"}
            )
            starts = range(self._published, len(events), EVENTS_AT_ONCE) or [len(events)]
            try:
                with Connection(self.home, Duty.HOST) as board:
                    for start in starts:
                        board.call(
                            "record_ops_run",
                            run=run | {"report": report_text(record)},
                            first=start,
                            events=events[start : start + EVENTS_AT_ONCE],
                        )
                self._published = len(events)
                if record.ended_at and self._directory:
                    (self._directory / "published").touch()
            except FelixError, OSError:
                return False
        return True

    def _write(self, directory: Path) -> None:
        directory.mkdir(mode=0o700, exist_ok=True)
        (directory / "published").unlink(missing_ok=True)
        write_private(directory / "events.json", json.dumps(self.events))
        write_private(directory / "record.json", json.dumps(self.record.model_dump()), durable=True)
        self._directory = directory


def stored_runs(home: Home) -> list[tuple[Record, Path]]:
    """Oldest first. Of a record that has moved, the latest copy counts."""
    found: dict[str, tuple[Record, Path]] = {}
    paths = (path for root in existing_roots(home) for path in root.glob("*/record.json"))
    for path in sorted(paths, key=lambda each: each.stat().st_mtime_ns):
        with suppress(ValidationError, ValueError):
            record = Record.model_validate(json.loads(path.read_bytes()))
            found[record.id] = record, path.parent
    return sorted(found.values(), key=lambda each: each[0].started_at)


def find_run(home: Home, name: str | None, on_event: Callable[[Event], None] = lambda _: None) -> Logbook:
    runs = stored_runs(home)
    if not (matching := [each for each in runs if name is None or each[0].id == name.strip().lower()]):
        latest = ", ".join(record.id for record, _ in runs[:-6:-1])
        raise FelixError(
            f"There is no run {name!r}. The latest are: {latest}."
            if runs
            else 'Nothing has been diagnosed yet. Try: felix "why is the disk full?"'
        )
    record, directory = matching[-1]
    return Logbook(home, record, on_event, directory)


def is_live(record: Record) -> bool:
    with suppress(psutil.Error):
        return (
            not record.ended_at
            and record.process is not None
            and psutil.Process(record.process[0]).create_time() == record.process[1]
        )
    return False


def catch_up(home: Home) -> None:
    """Close runs that were killed, tell the board of those that it has missed, and drop old copies."""
    for record, directory in stored_runs(home):
        if not is_live(record) and not (directory / "published").exists():
            logbook = Logbook(home, record, lambda _: None, directory)
            if not record.ended_at:
                record.ended_at, record.stage, record.stopped_because = time.time(), None, "Felix was killed."
                logbook.save()
            if not logbook.publish():
                break
    for copies in (each for root in existing_roots(home) for each in root.glob("*/undo")):
        if copies.stat().st_mtime < time.time() - KEPT_COPIES_SECONDS:
            shutil.rmtree(copies, ignore_errors=True)
