"""Read a Markdown table, in which quotes are only text and a bar is escaped."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, pairwise

RULE = re.compile(r"(?=.*\|)(?=.*-)[-|:\s]++$")  # The row under the header.


def is_table(lines: Sequence[str], is_header: Callable[[list[str]], bool], within: int) -> bool:
    """The first header decides, as a cell of a CSV file may hold a Markdown table."""
    for line, below in pairwise(islice(filter(str.strip, lines), within + 1)):
        if "|" in line and is_header(cells_of(line)):
            return RULE.match(below) is not None
    return False


def cells_of(line: str) -> list[str]:
    """A row ends with an empty cell, which tells it from a line of prose."""
    if RULE.match(line):
        return []
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    cells += [""] * ("|" in line and bool(cells[-1]))
    return [re.sub(r"(?i)<br ?/?>", "\n", cell.replace(r"\|", "|")).strip() for cell in cells]
