"""Small helpers for wording messages."""

import re
from collections.abc import Sequence

# JUnit XML cannot hold an escape character, so pytest spells it out.
_COLOUR = re.compile(r"(?:\x1b|#x1B)\[[0-?]*[ -/]*[@-~]")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], limit: int = 8) -> str:
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end, where commands say what they did and how it went."""
    if len(text) <= limit:
        return text
    head, tail = limit // 4, limit - limit // 4
    return f"{text[:head]}\n… {len(text) - limit:,} characters left out …\n{text[-tail:]}"


def last_lines(text: str, lines: int = 12) -> str:
    return "\n".join(text.strip().splitlines()[-lines:])[-2000:]


def spent(cost_usd: float, unpriced_tokens: int) -> str:
    unknown = f"{count(unpriced_tokens, 'token')} at an unknown price"
    if not unpriced_tokens:
        return f"${cost_usd:,.2f}"
    return f"${cost_usd:,.2f} + {unknown}" if cost_usd else unknown


def word_list(text: str) -> tuple[str, ...]:
    """For a long list of names, which would otherwise take a line each."""
    return tuple(text.split())
