"""The pieces of HTML that notebooks and reports share. Users' text only ever fills an escaped variable."""

from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from felix.domain.text import spent, without_colour

# HTML stays text. Images are off, because loading one would tell its host what the address holds.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


def duration(seconds: float | None) -> str:
    seconds = seconds or 0
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case float():
            return f"{value:,.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.3g}"
    return str(value)


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters |= {
    "cell": cell,
    "dollars": lambda amount: f"${amount or 0:,.2f}",
    "spent": lambda amount, tokens: spent(amount or 0, tokens or 0),
    "duration": duration,
    "inline_markdown": lambda text: Markup(_MARKDOWN.renderInline(text)),
    "markdown": lambda text: Markup(_MARKDOWN.render(text)),
    "moment": lambda when: f"{when:%Y-%m-%d %H:%M}",
    "plain": without_colour,
    "thousands": lambda number: f"{number or 0:,}",
}


def part(name: str, *arguments: Any, **options: Any) -> Markup:
    """A macro of parts.html."""
    return Markup(getattr(_environment.get_template("parts.html").module, name)(*arguments, **options))


def page(name: str, **variables: Any) -> Markup:
    return Markup(_environment.get_template(f"{name}.html").render(variables))
