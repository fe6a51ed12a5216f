"""What any key may ask of a page's server beyond the table, because it comes from the layers above it."""

from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import validate_call

from felix.ui.files import STATIC
from felix.ui.neighbours import served_address


@validate_call
def notebook_link(name: Literal["run", "history"], query: dict[str, str | int]) -> str:
    return served_address(name, urlencode(query))


@validate_call
def bundle(name: Literal["terminal.js", "terminal.css"]) -> str:
    """Code that few visits need, which a page loads only then."""
    return (STATIC / name).read_text(encoding="utf-8")


PAGE_COMMANDS: dict[str, Callable[..., Any]] = {each.__name__: each for each in (notebook_link, bundle)}
