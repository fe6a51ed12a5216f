"""The part of an output, or of a GitHub Actions log, that matters. One pass, in bounded memory."""

import re
from collections import deque
from collections.abc import Iterable

from felix.domain.text import shorten, without_colour

LONGEST_EXCERPT = 16_000
LONGEST_EARLIER_STEP = 3000
LONGEST_LINE = 300
HEAD_LINES, TAIL_LINES, LINES_BEFORE, LINES_AFTER = 6, 40, 4, 10
TAIL_CHARACTERS = 3000
SIGN_CHARACTERS = 3500  # For each kind of sign.

_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z ")
_STEP = re.compile(r"##\[group\]Run |Post job cleanup\.")
_STRONG_SIGN = re.compile(
    r"##\[error\]|\bFAIL(ED|URE)?\b|^E {2,}|Traceback \(most|panic(ked at|:)|^\s*(not ok |[✕✗●] )"
    r"|\berror(\[\w+\]| TS\d+)?:|\b\w*(Error|Exception): |npm (ERR!|error)"
)
_WEAK_SIGN = re.compile(r"\b(error|failed|fatal)\b", re.IGNORECASE)


class _Signs:
    """The first places where a pattern matches, with the lines around them."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        self.lines: dict[int, str] = {}
        self._room = SIGN_CHARACTERS
        self._until = -1

    def read(self, recent: deque[tuple[int, str]]) -> None:
        number, line = recent[-1]
        if self._room > 0 and self._pattern.search(line):
            self._until = number + LINES_AFTER
            self._keep(list(recent)[-LINES_BEFORE - 1 :])
        elif self._room > 0 and number <= self._until:
            self._keep([recent[-1]])

    def _keep(self, lines: list[tuple[int, str]]) -> None:
        self._room -= sum(len(line) + 1 for number, line in lines if number not in self.lines)
        self.lines.update(lines)


class _Step:
    def __init__(self) -> None:
        self.failed = False
        self._head: dict[int, str] = {}
        self._tail: deque[tuple[int, str]] = deque(maxlen=TAIL_LINES)
        # Apart, so that a thousand harmless mentions of "error" cannot crowd out the failure.
        self._strong, self._weak = _Signs(_STRONG_SIGN), _Signs(_WEAK_SIGN)

    def read(self, number: int, line: str) -> None:
        self.failed |= line.startswith("##[error]")
        if len(self._head) < HEAD_LINES:
            self._head[number] = line
        self._tail.append((number, line))
        self._strong.read(self._tail)
        self._weak.read(self._tail)

    def excerpt(self) -> str:
        has_own_sign = any(
            _STRONG_SIGN.search(line) and "Process completed with exit code" not in line
            for line in self._strong.lines.values()
        )
        tail = deque(self._tail)
        while sum(len(line) for _, line in tail) > TAIL_CHARACTERS:
            tail.popleft()
        kept = self._head | self._strong.lines | ({} if has_own_sign else self._weak.lines) | dict(tail)
        lines, last = [], min(kept, default=0) - 1
        for number in sorted(kept):
            lines += [f"… {number - last - 1:,} lines left out …"] * (number > last + 1) + [kept[number]]
            last = number
        return "\n".join(lines)


def excerpt_of(lines: Iterable[str]) -> str:
    """From the steps that logged an error, or else from the last one before the clean-up."""
    excerpts: list[str] = []
    step = _Step()
    for number, raw in enumerate(lines):
        found = _TIME.match(raw)
        line = without_colour(raw[found.end() if found else 0 :][: 2 * LONGEST_LINE])[:LONGEST_LINE]
        if _STEP.match(line):
            if line.startswith("Post"):
                break
            # An earlier one may have been allowed to fail.
            excerpts = [*excerpts[-1:], step.excerpt()] if step.failed else excerpts
            step = _Step()
        step.read(number, line)
    if step.failed or not excerpts:
        excerpts = [*excerpts[-1:], step.excerpt()]
    earlier = [shorten(each, LONGEST_EARLIER_STEP) for each in excerpts[:-1]]
    return shorten("\n".join([*earlier, excerpts[-1]]), LONGEST_EXCERPT)
