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
    def __init__(self, engine: Engine) -> None:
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
        engine, points = self._engine, 0
        if engine.store.tickets.under_review():
            from felix.engine.review.looking import look

            points = look(engine)
        return engine.store.settings().watch_seconds * max(1, points + self.look_at_branches())

    def look_at_branches(self) -> int:
        """Of the projects that want their failures as tickets. Returns the points that it cost."""
        watched = [each for each in self._engine.store.projects.all() if each.policy.ticket_on_failure]
        for project in watched:
            from felix.engine.ci.failures import look_for_failures

            try:
                look_for_failures(self._engine, project.name)
            except FelixError as error:
                logger.warning("The checks of %s could not be read: %s", project.name, error)
        return 2 * len(watched)
