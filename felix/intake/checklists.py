"""Acceptance criteria, from the ways in which people list them."""

import json
import re
from contextlib import suppress

from markdown_it import MarkdownIt

_LIST_MARK = re.compile(r"(?:[-*•]+|\d+[.)])\s+(?:\[[ xX]\]\s+)?")


def open_tasks(markdown: str) -> list[str]:
    """The unticked boxes. A ticked one is done, or is a form's "I have searched the issues"."""
    tokens = MarkdownIt().parse(markdown)
    items = (
        tokens[place + 2].content for place, token in enumerate(tokens[:-2]) if token.type == "list_item_open"
    )
    return [
        " ".join(found[1].split())
        for item in items
        if (found := re.fullmatch(r"\[ \]\s+(.+)", item, re.DOTALL))
    ]


def listed(cell: str) -> list[str]:
    """One a line, with or without bullets; or a JSON list, as `felix export` writes them."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(cell), list) and all(isinstance(each, str) for each in parsed):
            return parsed
    lines = list(filter(None, map(str.strip, cell.splitlines())))
    # Jira numbers a list with #, which on one line among others means "number".
    if len(lines) > 1 and all(line.startswith("#") for line in lines):
        lines = [re.sub(r"^#+\s+", "", line) for line in lines]
    return [line[mark.end() :] if (mark := _LIST_MARK.match(line)) else line for line in lines]
