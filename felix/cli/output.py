"""What every command shares: the call, `--json`, and text that is safe for a terminal."""

import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

import felix
from felix.domain.text import without_colour

if TYPE_CHECKING:
    from felix.client.connection import Connection

Json = dict[str, Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def call(name: str, /, **arguments: Any) -> Any:
    return felix.connect().call(name, **arguments)


def long_connection() -> Connection:
    """For a command that takes a while: other callers are served meanwhile."""
    from felix.client.connection import Duty, connect

    return connect(Duty.HOST)


def show(result: Any, as_json: bool, as_text: Callable[[Any], str]) -> None:
    click.echo(json.dumps(result, ensure_ascii=False) if as_json else as_text(result))


def plain(text: str) -> str:
    """A model or a test could otherwise move the cursor, or set the clipboard."""
    return text if text.isprintable() else _ESCAPES.sub("", without_colour(text))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [list(header), *([plain(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    first, *rest = ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)
    return "\n".join([click.style(first, bold=True), *rest])


def fields(**values: object) -> str:
    shown = {name.replace("_", " ").capitalize(): value for name, value in values.items() if value}
    width = max(map(len, shown), default=0) + 2
    lines = (
        f"{name}:".ljust(width) + plain(str(value)).replace("\n", "\n" + " " * width)
        for name, value in shown.items()
    )
    return "\n".join(lines)


def clock(seconds: float) -> str:
    is_today = time.localtime(seconds)[:3] == time.localtime()[:3]
    return time.strftime("%H:%M:%S" if is_today else "%Y-%m-%d %H:%M", time.localtime(seconds))
