"""Follow tickets' events, old and as they come."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from felix.client.connection import Connection

Json = dict[str, Any]
PAGE = 5000
RACING = ("waiting", "race")
LONGEST_WAIT_SECONDS = 3600


def events_after(connection: Connection, ticket_id: int, after: int) -> Iterator[Json]:
    while page := connection.call("events", ticket_id=ticket_id, after=after, limit=PAGE):
        yield from page
        if len(page) < PAGE:
            return
        after = page[-1]["id"]


def is_going(card: Json) -> bool:
    if card["taken_by"]:
        return False
    if card["activity"] == "paused":
        return card["paused_until"] is not None and not _is_far(card["paused_until"])
    return card["activity"] not in (None, "approval")


def _is_far(moment: float | None) -> bool:
    return moment is not None and moment > time.time() + LONGEST_WAIT_SECONDS


def see_through(
    connection: Connection,
    ticket_ids: Sequence[int],
    on_event: Callable[[Json], None],
    *,
    only_if_in_progress: bool = False,
    command: str | None = None,
) -> list[int]:
    """Start the tickets, and return when each has finished or needs a person. A goal's own join them.

    `command` is called on each first.
    """
    seen = {}
    for ticket_id in ticket_ids:
        latest = connection.call("events", ticket_id=ticket_id, limit=1)
        seen[ticket_id] = latest[0]["id"] if latest else 0
    for ticket_id in ticket_ids:
        if command:
            connection.call(command, id=ticket_id)
        connection.call("start_ticket", id=ticket_id, only_if_in_progress=only_if_in_progress)

    going, epoch = set(ticket_ids), None
    for batch in connection.changes():
        for change in batch:
            for card in change.get("cards", ()):
                if card["parent"] in ticket_ids and card["id"] not in seen and is_going(card):
                    seen[card["id"]] = 0
                    going |= set() if card["entry"] else {card["id"]}  # An entrant ends before its ticket.
            going -= {card["id"] for card in change.get("cards", ()) if not is_going(card)}
            if change["type"] == "snapshot" and epoch != (epoch := change["epoch"]):
                # A new owner, which may be this process, runs only what it is asked to.
                for ticket_id in sorted(going, key=list(seen).index):
                    connection.call("start_ticket", id=ticket_id, only_if_in_progress=True)
            if change["type"] in ("snapshot", "status") and _is_far(change["status"]["queue_paused_until"]):
                going = {
                    each for each in going if connection.call("show_ticket", id=each)["activity"] == "running"
                }
        for ticket_id in seen:
            for event in events_after(connection, ticket_id, seen[ticket_id]):
                seen[ticket_id] = event["id"]
                on_event(event)
        if not going or (any("cards" in change for change in batch) and _are_stuck(connection, going)):
            break
    return list(seen)


def _are_stuck(connection: Connection, going: set[int]) -> bool:
    """They all wait, and nothing is running that could end that."""
    cards = connection.call("list_tickets", active=True)
    ours = [card["activity"] for card in cards if card["id"] in going]
    is_busy = (card["activity"] == "running" or (card["activity"], card["stage"]) == RACING for card in cards)
    return ours == ["waiting"] * len(going) and not any(is_busy)
