"""A ticket's history of who did what. Each text reads on from the actor's name."""

from collections.abc import Iterator
from typing import NamedTuple

from felix.domain.columns import Column
from felix.domain.text import some
from felix.domain.tickets import Ticket

TEXT_FIELDS = ("title", "description", "criteria", "kind")


class Deed(NamedTuple):
    text: str
    field: str | None = None
    replaced: str | None = None  # The text that an edit overwrote.


def deeds_between(before: Ticket, after: Ticket) -> Iterator[Deed]:
    for name in TEXT_FIELDS:
        if (old := getattr(before, name)) != getattr(after, name):
            yield Deed(f"changed the {name}", name, "\n".join(old) if isinstance(old, list) else old)
    if before.priority != after.priority:
        yield Deed(f"set the priority to {after.priority}")
    for verb, ours, theirs in (("added", after, before), ("removed", before, after)):
        for noun, name in (("label", "labels"), ("attachment", "attachments")):
            if only := [each for each in getattr(ours, name) if each not in getattr(theirs, name)]:
                yield Deed(f"{verb} the {noun}{'s' * (len(only) > 1)} {some(only)}")
    if before.predecessors != after.predecessors:
        yield Deed(f"made it wait for {some([f'#{each}' for each in after.predecessors]) or 'nothing'}")
    if before.shelf != after.shelf:
        yield Deed(f"{after.shelf or 'restored'} it")
    if before.taken_by != after.taken_by:
        yield Deed("took over the worktree" if after.taken_by else "handed the worktree back")


def move_text(source: str | None, target: str) -> str:
    if source is None:
        return f"added it to {Column(target).label}"
    return f"moved it from {Column(source).label} to {Column(target).label}"
