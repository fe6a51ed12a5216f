"""Numbered changes, published after they are committed."""

import secrets
import threading
from collections import deque
from itertools import islice
from typing import Any

KEPT_CHANGES = 5000


class Feed:
    def __init__(self) -> None:
        self.epoch = secrets.token_hex(8)
        self.number = 0
        self._recent: deque[dict[str, Any]] = deque(maxlen=KEPT_CHANGES)
        self._arrived = threading.Condition()
        self.together = self._arrived  # What is published within it wakes a subscriber once.
        self._closed = False

    def publish(self, kind: str, **content: Any) -> None:
        with self._arrived:
            self.number += 1
            self._recent.append({"type": kind, **content})
            self._arrived.notify_all()

    def begin_again(self) -> None:
        """Send every subscriber back for a snapshot."""
        with self._arrived:
            self.epoch = secrets.token_hex(8)
            self.publish("replaced")

    def close(self) -> None:
        with self._arrived:
            self._closed = True
            self._arrived.notify_all()

    def after(self, epoch: str, number: int, timeout: float) -> list[dict[str, Any]] | None:
        """Waits for news. None means a gap: the subscriber must take a new snapshot."""
        with self._arrived:
            if epoch == self.epoch:
                self._arrived.wait_for(lambda: self.number != number or self._closed, timeout)
            missed = self.number - number
            if epoch != self.epoch or self._closed or not 0 <= missed <= len(self._recent):
                return None
            return list(islice(reversed(self._recent), missed))[::-1]
