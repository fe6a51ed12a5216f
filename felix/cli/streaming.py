"""Print tickets' events, old and as they come."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from felix.cli.describe import Json

if TYPE_CHECKING:
    from felix.client.connection import Connection

PAGE = 5000


def events_after(connection: "Connection", ticket_id: int, after: int) -> Iterator[Json]:
    while page := connection.call("events", ticket_id=ticket_id, after=after, limit=PAGE):
        yield from page
        if len(page) < PAGE:
            return
        after = page[-1]["id"]


def see_through(
    connection: "Connection", ticket_ids: Sequence[int], on_event: Callable[[Json], None]
) -> None:
    """Start the tickets, and return when none of them is In Progress."""
    seen = {}
    for ticket_id in ticket_ids:
        latest = connection.call("events", ticket_id=ticket_id, limit=1)
        seen[ticket_id] = latest[0]["id"] if latest else 0
    for ticket_id in ticket_ids:
        connection.call("start_ticket", id=ticket_id)

    going, epoch = set(ticket_ids), None
    for batch in connection.changes():
        for change in batch:
            going -= {card["id"] for card in change.get("cards", ()) if card["column"] != "in_progress"}
            if change["type"] == "snapshot" and epoch != (epoch := change["epoch"]):
                # A new owner, which may be this process, runs only what it is asked to.
                for ticket_id in sorted(going, key=ticket_ids.index):
                    connection.call("start_ticket", id=ticket_id, only_if_in_progress=True)
        for ticket_id in ticket_ids:
            for event in events_after(connection, ticket_id, seen[ticket_id]):
                seen[ticket_id] = event["id"]
                on_event(event)
        if not going:
            return
