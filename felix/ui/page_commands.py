"""What a page may ask for beyond the engine's own commands, because it comes from the layers above it."""

import subprocess
import sys
from collections.abc import Callable
from datetime import date
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import validate_call

from felix.domain.errors import FelixError
from felix.ui.neighbours import unlocking_address


@validate_call
def timeline(ticket: int, run: int | None = None) -> object:
    from felix.history import record

    return record.timeline(ticket, run)


@validate_call
def notebook_link(name: Literal["run", "history"], query: dict[str, str | int]) -> str:
    return unlocking_address(name, urlencode(query))


@validate_call
def report(
    project: str | None = None,
    since: date | None = None,
    until: date | None = None,
    ticket: int | None = None,
) -> str:
    """In a process of its own, so that the board does not keep the chart renderer's memory."""
    given = {"project": project, "since": since, "until": until, "ticket": ticket}
    options = [f"--{name}={value}" for name, value in given.items() if value is not None]
    made = subprocess.run(
        [sys.executable, "-P", "-m", "felix", "report", "-o", "-", *options], capture_output=True, check=False
    )
    if made.returncode:
        raise FelixError(made.stderr.decode(errors="replace").strip().removeprefix("Error: "))
    return made.stdout.decode()


PAGE_COMMANDS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (timeline, notebook_link, report)
}
