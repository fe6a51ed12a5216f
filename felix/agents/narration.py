from felix.domain.events import EventKind, Log
from felix.domain.text import shorten

LONGEST_PATCH = 100_000


def log_edit(log: Log, path: str, patch: list[str], *, tool: str) -> None:
    """`patch` holds the lines of a unified diff, from its first hunk on."""
    added, removed = (sum(line.startswith(sign) for line in patch) for sign in "+-")
    text = shorten("\n".join(patch), LONGEST_PATCH)
    log(EventKind.EDIT, path, tool=tool, patch=text, added=added, removed=removed)
