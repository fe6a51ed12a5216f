"""Turn a file's rows into tickets. One bad row refuses them all."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from felix.domain.columns import Priority
from felix.domain.dependencies import refuse_cycles
from felix.domain.errors import FelixError
from felix.domain.proposals import NewTicket, checked
from felix.domain.text import count, some
from felix.domain.tickets import MAX_LABEL, MOST_LABELS
from felix.intake.checklists import listed, open_tasks
from felix.intake.tables import Row, read_rows

FINISHED = {"done", "closed", "resolved", "completed", "canceled", "cancelled", "duplicate", "won't do"}
PRIORITIES = {
    **dict.fromkeys(("urgent", "highest", "critical", "blocker", "p0"), Priority.URGENT),
    **dict.fromkeys(("high", "major", "p1"), Priority.HIGH),
    **dict.fromkeys(("", "normal", "medium", "none", "no priority", "p2"), Priority.NORMAL),
    **dict.fromkeys(("low", "lowest", "minor", "trivial", "p3", "p4"), Priority.LOW),
}
LISTED_PROBLEMS = 10
_TRACKER_KEY = re.compile(r"[A-Z][A-Z0-9_]*-\d+")  # As Jira's and Linear's, which no other file shares.


@dataclass
class Batch:
    tickets: list[NewTicket] = field(default_factory=list)
    after: dict[str, list[str]] = field(default_factory=dict)  # Between sources.
    notes: list[str] = field(default_factory=list)


def read_tickets(content: bytes) -> Batch:
    batch, problems = Batch(), []
    keyed: dict[str, list[str | None]] = {}  # Each key's sources; None for a row that is finished.
    wanted: dict[str, tuple[str, list[str]]] = {}
    repeats: Counter[str] = Counter()
    left_out: list[str] = []
    for row in read_rows(content):
        try:
            key, source = _text(row, "key").upper().removeprefix("#"), None
            if _text(row, "status").casefold() not in FINISHED:
                batch.tickets.append(ticket := _ticket(row))
                left_out += _sort_in(ticket, row)
                digest = hashlib.sha256(
                    repr((ticket.title, ticket.description, ticket.criteria)).encode(errors="replace")
                ).hexdigest()[:20]
                repeats[digest] += 1
                source = ticket.source = (
                    f"key:{key}" if _TRACKER_KEY.fullmatch(key) else f"row:{digest}:{repeats[digest]}"
                )
                if source in wanted:
                    raise FelixError(f"{row.place}: {key} is on {wanted[source][0].lower()} too.")
                names = list(map(str.strip, re.split(r"[,;\n]", _text(row, "after").upper())))
                wanted[source] = row.place, [name.removeprefix("#") for name in names if name]
            keyed.setdefault(key, []).append(source)
        except FelixError as problem:
            problems.append(str(problem))
    for source, (place, names) in wanted.items():
        for name in (
            part for each in names for part in ([each] if each in keyed else each.replace("#", "").split())
        ):
            found = keyed.get(name, [f"key:{name}"] if _TRACKER_KEY.fullmatch(name) else [])
            if len(found) != 1 and not problems:
                problems.append(
                    f"{place}: it comes after {name}, and {len(found) or 'no'} rows have that id."
                )
            batch.after.setdefault(source, []).extend(filter(None, found))
    if problems:
        more = [f"And {len(problems) - LISTED_PROBLEMS} more."] * (len(problems) > LISTED_PROBLEMS)
        raise FelixError("\n".join(["Nothing was imported.", *problems[:LISTED_PROBLEMS], *more]))
    refuse_cycles(batch.after, lambda source: wanted[source][0].lower())
    if finished := sum(sources.count(None) for sources in keyed.values()):
        batch.notes.append(f"Left out as done or cancelled: {count(finished, 'row')}.")
    if left_out:
        batch.notes.append(f"Left out, as Felix has no such thing: {some(list(dict.fromkeys(left_out)))}.")
    if not batch.tickets and not finished:
        raise FelixError("The file holds no tickets.")
    return batch


def _ticket(row: Row) -> NewTicket:
    description = _text(row, "description")
    cells = row.values.get("criteria", [])
    criteria = (
        _texts(row, "criteria")
        if any(isinstance(each, list) for each in cells)
        else [each for cell in _texts(row, "criteria") for each in listed(cell)]
    )
    return checked(
        row.place,
        title=" ".join(_text(row, "title").split()),
        description=description,
        criteria=criteria or open_tasks(description),
        kind=_text(row, "kind").casefold() or "change",
    )


def _sort_in(ticket: NewTicket, row: Row) -> list[str]:
    """Give it its labels and priority. One that does not fit refuses no row, and is returned."""
    named = (" ".join(part.split()) for cell in _texts(row, "labels") for part in re.split(r"[,;\n]", cell))
    labels = list(dict.fromkeys(filter(None, named)))
    ticket.labels = [each for each in labels if len(each) <= MAX_LABEL and each.isprintable()][:MOST_LABELS]
    priority = _text(row, "priority").casefold()
    ticket.priority = PRIORITIES.get(priority, Priority.NORMAL)
    unfit = [f"the label {each[:60]!r}" for each in labels if each not in ticket.labels]
    return unfit + [f"the priority {priority[:60]!r}"] * (priority not in PRIORITIES)


def _text(row: Row, name: str) -> str:
    return "\n".join(_texts(row, name))


def _texts(row: Row, name: str) -> list[str]:
    values: list[Any] = [
        each for value in row.values.get(name, []) for each in (value if isinstance(value, list) else [value])
    ]
    if name in ("status", "labels", "priority"):
        values = [each.get("name") if isinstance(each, dict) else each for each in values]
    elif any(isinstance(each, dict | list) for each in values):
        raise FelixError(f"{row.place}: its {name} must be text.")
    # An apostrophe before a formula's sign is how exports keep it text.
    texts = (re.sub(r"^'(?=\s*[=+\-@])", "", str(each)).strip() for each in values if each is not None)
    return [text.encode(errors="replace").decode() for text in texts if text]
