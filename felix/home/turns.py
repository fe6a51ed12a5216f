"""Named locks between runs, whose waiting can be stopped."""

import threading
import weakref
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from felix.domain.stops import StopSignal

_turns: weakref.WeakValueDictionary[Hashable, threading.Semaphore] = weakref.WeakValueDictionary()
_guard = threading.Lock()


@contextmanager
def taking_turns(name: Hashable, stop: StopSignal) -> Iterator[None]:
    with _guard:
        turn = _turns.setdefault(name, threading.Semaphore())
    while not turn.acquire(timeout=0.1):
        stop.check()
    try:
        yield
    finally:
        turn.release()
