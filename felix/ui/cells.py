"""What the notebooks share: their layout, and errors that stay inside a cell."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import marimo

from felix.client.shared import reading_connection
from felix.domain.errors import FelixError
from felix.history.html import part


def styled(*pieces: str, css_class: str = "") -> marimo.Html:
    """The pieces are HTML already: parts, or the `text` of marimo's own objects."""
    return marimo.Html(f'<div class="felix-page {css_class}">{"".join(pieces)}</div>')


def figures(*contents: str) -> marimo.Html:
    return styled('<div class="figures">', *(f"<figure>{content}</figure>" for content in contents), "</div>")


def title(text: str) -> marimo.Html:
    is_demo = reading_connection().call("status")["settings"]["demo"]
    return styled(part("heading", text, 1), part("demo_note") if is_demo else "")


def report_options() -> dict[str, Any]:
    """`project`, `since`, `until` and `ticket`, from the address, or after `--` on the command line."""
    given = {**marimo.cli_args().to_dict(), **marimo.query_params().to_dict()}
    readers: dict[str, Callable[[str], object]] = {
        "project": str,
        "since": date.fromisoformat,
        "until": date.fromisoformat,
        "ticket": int,
    }
    try:
        return {name: read(str(given[name])) for name, read in readers.items() if name in given}
    except ValueError as error:
        raise FelixError(f"Give dates as YYYY-MM-DD, and a ticket by its number: {error}") from error


@contextmanager
def explained() -> Iterator[None]:
    """A refusal stops the cell, and the cells that depend on it, with its reason."""
    try:
        yield
    except FelixError as error:
        marimo.stop(True, styled(part("problem", str(error))))
