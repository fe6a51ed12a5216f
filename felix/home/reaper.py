"""Ends Felix's child processes if Felix is killed. Run as a script, it is the process that stands watch."""

import functools
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_telling = threading.Lock()


@contextmanager
def watched(group: int) -> Iterator[None]:
    """While this lasts, the process group ends if this process does."""
    _tell(f"+{group}\n")
    try:
        yield
    finally:
        _tell(f"-{group}\n")


def _tell(line: str) -> None:
    with _telling, suppress(BrokenPipeError):
        watcher = _watcher()
        assert watcher.stdin is not None
        watcher.stdin.write(line.encode())


@functools.cache
def _watcher() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        cwd="/",
        env={},
        start_new_session=True,
    )


def _stand_watch() -> None:
    groups: set[int] = set()
    for line in sys.stdin:  # Ends when Felix does, however it does.
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    # Asked first, git removes its lock files.
    for ending in (signal.SIGTERM, signal.SIGKILL) if groups else ():
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, ending)
        time.sleep(0.2)


if __name__ == "__main__":
    _stand_watch()
