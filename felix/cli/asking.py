"""Ask the person at the terminal, and take only an answer that is typed after the question."""

import select
import sys
import termios

import click

from felix.domain.stops import StopSignal


class Terminal:
    def __init__(self, stop: StopSignal) -> None:
        self._stop = stop
        self.is_present = sys.stdin.isatty() and sys.stderr.isatty()

    def agrees(self, question: str, *, by_typing: str | None = None) -> bool:
        if not self.is_present or self._stop.is_set():
            return False
        # Spelled out and not dropped: the user must see exactly what would run.
        shown = "".join(
            each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in question
        )
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed ahead answers nothing.
        click.secho(
            f"\n{shown} {f'Type “{by_typing}”:' if by_typing else '[y/N]'} ", bold=True, nl=False, err=True
        )
        while not select.select([sys.stdin], [], [], 0.1)[0]:
            if self._stop.is_set():
                return False
        return sys.stdin.readline().strip().lower() in ((by_typing,) if by_typing else ("y", "yes"))
