"""A program on a pseudo-terminal, whose latest output is kept for whoever attaches."""

import os
import selectors
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from felix.domain.errors import FelixError
from felix.home.reaper import watched
from felix.sandbox.process import POLL_SECONDS, Launch, end_group

KEPT_BYTES = 512 * 1024
TYPING_SECONDS = 5
HANG_UP_SECONDS = 0.5
# Between fork and exec, a process with threads can safely run no Python of its own.
ON_TERMINAL = (
    sys.executable,
    "-I",
    "-S",
    "-c",
    # An ignored signal is inherited: under nohup, no job would end with its terminal.
    "import os, signal as s, sys\n"
    "for each in s.SIGHUP, s.SIGINT, s.SIGQUIT, s.SIGPIPE: s.signal(each, s.SIG_DFL)\n"
    "os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])",
)


class Screenful(NamedTuple):
    output: bytes
    position: int
    has_ended: bool


class Terminal:
    def __init__(self, launch: Callable[[], AbstractContextManager[Launch]], rows: int, columns: int) -> None:
        self._ours, theirs = os.openpty()
        os.set_blocking(self._ours, False)
        self._output = bytearray()
        self._position = 0
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self.has_ended = False
        self.resize(rows, columns)
        # The sandbox ends with the thread that starts it, so that thread must be this one.
        self._thread = threading.Thread(
            target=self._run, args=(launch, theirs), name="felix-terminal", daemon=True
        )
        self._thread.start()

    def read(self, after: int, timeout: float) -> Screenful:
        """Waits for output past that position. What is no longer kept is skipped."""
        with self._changed:
            self._changed.wait_for(lambda: self._position != after or self.has_ended, timeout)
            missed = min(max(self._position - after, 0), len(self._output))
            return Screenful(
                bytes(self._output[len(self._output) - missed :]), self._position, self.has_ended
            )

    def write(self, keys: bytes) -> None:
        deadline = time.monotonic() + TYPING_SECONDS
        while keys:
            with self._changed, suppress(BlockingIOError):
                if self.has_ended:
                    raise FelixError("The terminal has ended.")
                keys = keys[os.write(self._ours, keys) :]
                continue
            if time.monotonic() > deadline:
                raise FelixError(f"The terminal is not reading, and missed the last {len(keys):,} bytes.")
            time.sleep(0.005)

    def resize(self, rows: int, columns: int) -> None:
        with self._changed:
            if not self.has_ended:
                termios.tcsetwinsize(self._ours, (rows, columns))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self, launch: Callable[[], AbstractContextManager[Launch]], theirs: int) -> None:
        try:
            with (
                launch() as plan,
                subprocess.Popen(
                    [*ON_TERMINAL, *plan.argv],
                    cwd=plan.cwd,
                    env=plan.env,
                    stdin=theirs,
                    pass_fds=plan.pass_fds,
                    start_new_session=True,
                ) as process,
                watched(process.pid),
            ):
                try:
                    self._keep_output(process)
                finally:
                    self._hang_up()  # Which a shell passes on to its jobs.
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(HANG_UP_SECONDS)
                    end_group(process)
        except OSError as error:
            self._add(f"The terminal could not start: {error}\r\n".encode())
        finally:
            self._hang_up()
            os.close(theirs)

    def _keep_output(self, process: subprocess.Popen[bytes]) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._ours, selectors.EVENT_READ)
            while not self._closing.is_set():
                if selector.select(POLL_SECONDS):
                    with suppress(BlockingIOError):
                        self._add(os.read(self._ours, 65_536))
                elif process.poll() is not None:
                    return

    def _add(self, chunk: bytes) -> None:
        with self._changed:
            self._output += chunk
            del self._output[:-KEPT_BYTES]
            self._position += len(chunk)
            self._changed.notify_all()

    def _hang_up(self) -> None:
        with self._changed:
            if not self.has_ended:
                self.has_ended = True
                os.close(self._ours)
                self._changed.notify_all()
