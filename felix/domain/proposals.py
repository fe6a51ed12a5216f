"""Tickets that do not exist yet: proposed by an agent, or read from a file."""

import functools
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, ValidationError

from felix.domain.columns import Kind, Priority
from felix.domain.dependencies import refuse_cycles
from felix.domain.errors import FelixError
from felix.domain.reports import Proposed
from felix.domain.tickets import Criteria, Description, Title
from felix.domain.validation import explain_invalid

MOST_PROPOSED = 50


class NewTicket(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Title
    description: Description = ""
    criteria: Criteria = []
    kind: Kind = Kind.CHANGE
    after: list[int] = []  # Places in the same list, counted from 1.
    labels: list[str] = []
    priority: Priority = Priority.NORMAL
    files: list[str] = []
    source: str | None = None  # Where it was imported from, so that it is imported once.


def checked(what: str, **fields: object) -> NewTicket:
    try:
        return NewTicket.model_validate(fields)
    except ValidationError as error:
        raise FelixError(f"{what}: {explain_invalid(error.errors()[0])}") from None


def only_these(proposed: Sequence[Proposed], places: Sequence[int]) -> list[Proposed]:
    """What came after one that is left out comes after whatever that one did."""
    checked_proposals(proposed)
    if unknown := [place for place in places if not 1 <= place <= len(proposed)]:
        raise FelixError(f"There is no proposed ticket {unknown[0]}.")
    kept = {place: new for new, place in enumerate(sorted(set(places)), start=1)}

    @functools.cache
    def needs(place: int) -> list[int]:
        found = ([kept[other]] if other in kept else needs(other) for other in proposed[place - 1].after)
        return list(dict.fromkeys(each for some in found for each in some))

    return [proposed[place - 1].model_copy(update={"after": needs(place)}) for place in kept]


def checked_proposals(proposed: Sequence[Proposed]) -> list[NewTicket]:
    if len(proposed) > MOST_PROPOSED:
        raise FelixError(f"There are {len(proposed)} tickets, and the limit is {MOST_PROPOSED}.")
    tickets = [
        checked(f"Ticket {place}", **each.model_dump()) for place, each in enumerate(proposed, start=1)
    ]
    for place, ticket in enumerate(tickets, start=1):
        if unknown := [other for other in ticket.after if not 1 <= other <= len(tickets)]:
            raise FelixError(f"Ticket {place} comes after ticket {unknown[0]}, which is not in the list.")
    refuse_cycles(dict(enumerate((each.after for each in tickets), start=1)), lambda place: f"ticket {place}")
    return tickets
