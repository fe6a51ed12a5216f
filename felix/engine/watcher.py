"""The thread that keeps looking at published work while a board runs."""

import logging
import threading
import time
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError

if TYPE_CHECKING:
    from felix.engine.engine import Engine

FIRST_LOOK_SECONDS = 1
SHUTDOWN_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Watcher:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="felix-watcher", daemon=True)
        self.talk_seen: dict[str, str] = {}  # By URL: the fingerprint of the comments that are stored.
        self.limited_until = 0.0

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def close(self) -> None:
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(SHUTDOWN_SECONDS)

    def _serve(self) -> None:
        engine, seconds = self._engine, float(FIRST_LOOK_SECONDS)
        while True:
            self._wake.wait(seconds)
            if engine.closing.wait(max(0, self.limited_until - time.time())):
                return
            self._wake.clear()
            try:
                seconds = self._look()
            except Exception as error:
                if engine.closing.is_set():
                    return
                is_expected = isinstance(error, FelixError | OSError)
                logger.error("Published work could not be looked at: %s", error, exc_info=not is_expected)
                seconds = 15

    def _look(self) -> float:
        """The seconds until the next look. They grow with its price, so the hourly price stays the same."""
        points = 0
        if self._engine.store.tickets.under_review():
            from felix.engine.review.looking import look

            points = look(self._engine)
        return self._engine.store.settings().watch_seconds * max(1, points)
