"""Run one process with a time limit, bounded memory and nothing left behind."""

import codecs
import os
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from felix.domain.stops import StopSignal
from felix.domain.text import without_colour
from felix.home.reaper import watched

KEPT_BYTES = 256 * 1024
POLL_SECONDS = 0.05
# dash would drop variables with names such as npm_config_@scope:registry.
SHELL = shutil.which("bash") or "/bin/sh"
# If Felix dies before the reaper knows of the process, the command never starts.
WHEN_WATCHED = (SHELL, "-c", 'read -r _ && exec "$@" < /dev/null', "sh")


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    pass_fds: Sequence[int] = ()


@dataclass(frozen=True)
class Completed:
    exit_code: int
    output: str
    seconds: float
    timed_out: bool = False
    hint: str | None = None  # The grant that may cure a failure.

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and not self.timed_out

    @property
    def ending(self) -> str:
        if self.timed_out:
            return f"was stopped at its time limit of {self.seconds:.0f} s"
        return f"exited with status {self.exit_code}"


class _Output:
    """Streams the start of the output in whole lines, so no secret is cut in two, and keeps the end."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._streamed: list[str] = []
        self._streamed_bytes = 0
        self._held = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._held += chunk
        if self._streamed_bytes < KEPT_BYTES and not self._dropped:
            self._stream(self._held.rfind(b"\n") + 1)
        if (excess := len(self._held) - KEPT_BYTES) > 0:
            del self._held[:excess]
            self._dropped += excess

    def finish(self) -> str:
        if self._dropped:
            cut = self._held.find(b"\n") + 1
            self._held[:cut] = f"\n… {self._dropped + cut:,} bytes left out …\n".encode()
        self._stream(len(self._held))
        return "".join(self._streamed)

    def _stream(self, length: int) -> None:
        if text := self._decoder.decode(bytes(self._held[:length])):
            self._streamed.append(text)
            self._on_text(text)
        self._streamed_bytes += length
        del self._held[:length]


def run_process(
    launch: Launch,
    *,
    timeout: float,
    stop: StopSignal,
    on_text: Callable[[str], None],
    keeps_terminal: bool = False,
    leaves_children: bool = False,
) -> Completed:
    """`keeps_terminal` is for sudo, which remembers a password by it. `leaves_children` is for a daemon."""
    stop.check()
    started = time.monotonic()
    output = _Output(on_text)
    timed_out = False
    with (
        subprocess.Popen(
            [*WHEN_WATCHED, *launch.argv],
            cwd=launch.cwd,
            env=launch.env,
            stdin=subprocess.PIPE,
            bufsize=0,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=not keeps_terminal,
            process_group=0 if keeps_terminal else None,
            pass_fds=launch.pass_fds,
        ) as process,
        watched(process.pid),
    ):
        try:
            assert process.stdin is not None
            process.stdin.write(b"\n")
            for chunk in _chunks(process, leaves_children):
                output.add(chunk)
                stop.check()
                if timed_out := time.monotonic() - started > timeout:
                    break
        finally:
            if process.poll() is None or not leaves_children:
                end_group(process)
    return Completed(
        process.returncode, without_colour(output.finish()), time.monotonic() - started, timed_out
    )


def _chunks(process: subprocess.Popen[bytes], leaves_children: bool) -> Iterator[bytes]:
    """Yield output until the process ends, and b"" whenever it is silent."""
    assert process.stdout is not None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while True:
            if (ended := process.poll() is not None) and leaves_children:
                # One read empties the pipe, which a child may go on filling.
                yield os.read(process.stdout.fileno(), 1 << 20) if selector.select(0) else b""
                return
            if ended:
                end_group(process)
            readable = selector.select(0 if ended else POLL_SECONDS)
            chunk = os.read(process.stdout.fileno(), 65_536) if readable else b""
            if ended and not chunk:
                return
            if readable and not chunk:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
            yield chunk


def end_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
