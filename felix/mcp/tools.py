"""What another agent may do with the board, in answers that are small enough for its context."""

import logging
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from felix.client.connection import Connection, Duty, connect
from felix.client.following import is_going, see_through
from felix.domain.errors import FelixError
from felix.domain.events import EventId, EventKind
from felix.domain.people import Role
from felix.domain.text import shorten, word_list
from felix.domain.tickets import TicketId
from felix.engine.commands.table import COMMANDS, arguments_of, validated

Json = dict[str, Any]
MOST_LISTED = 100
LONGEST_EVENT = 1000
POLL_SECONDS = 0.25
CARD = word_list(
    "id project title column activity stage needs blocked_reason pause_reason notice labels "
    "priority proof branch pr_url cost_usd unpriced_tokens revision cancelled"
)
DETAILS = (
    *("description", "criteria", "kind", "after", "taken_by", "worktree"),
    *("evidence", "findings", "way_on", "review"),
)
STORY = [kind for kind in EventKind if kind not in ("prompt", "thinking", "cost", "output", "read", "search")]

logger = logging.getLogger(__name__)


class Waiting(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: TicketId
    seconds: float = Field(default=50, ge=0, le=600)


class Reading(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: TicketId
    after: EventId | None = Field(
        default=None, description="An event's id; 0 for the start. Default: the last events."
    )
    limit: int = Field(default=50, ge=1, le=200)
    kinds: list[EventKind] = Field(default=STORY, min_length=1)


class Tool(NamedTuple):
    description: str
    arguments: type[BaseModel]
    only_reads: bool
    shape: Callable[[Any], Json]


def _only(ticket: Json, *names: str) -> Json:
    return {name: ticket[name] for name in (*CARD, *names) if ticket.get(name) not in (None, [], "", False)}


def _details(ticket: Json) -> Json:
    return _only(ticket, *DETAILS) | (
        {"awaiting_approval": ticket["gate"][-1]["document"]} if ticket["gate"] else {}
    )


def _listing(tickets: list[Json]) -> Json:
    return {"tickets": list(map(_only, tickets[:MOST_LISTED])), "total": len(tickets)}


def _projects(projects: list[Json]) -> Json:
    return {"projects": [{name: each[name] for name in ("name", "source", "branch")} for each in projects]}


def _story(events: list[Json]) -> Json:
    return {
        "events": [
            {
                "id": each["id"],
                "stage": each["stage"],
                "kind": each["kind"],
                "text": shorten(each["text"], LONGEST_EVENT),
            }
            for each in events
        ]
    }


def _command(name: str, description: str, shape: Callable[[Any], Json] = _only) -> dict[str, Tool]:
    return {name: Tool(description, arguments_of(name), COMMANDS[name].role is Role.VIEWER, shape)}


TOOLS = {
    **_command("list_projects", "The repositories that tickets can be written for.", _projects),
    **_command(
        "list_tickets", f"The first {MOST_LISTED} tickets that match, in the board's order.", _listing
    ),
    **_command(
        "show_ticket", "A ticket's text and state, with the test evidence or why it is blocked.", _details
    ),
    **_command(
        "add_ticket",
        "Write a ticket. Give `criteria` that a test can check: with none, a person must first "
        "approve a spec.",
    ),
    **_command(
        "edit_ticket",
        "Change a ticket's text. Pass the `revision` that you read. `criteria` replace the old ones.",
    ),
    **_command(
        "move_ticket",
        "in_progress starts its agent, and todo or backlog stops it. Only Felix moves a card to "
        "dev_complete.",
    ),
    **_command(
        "resume_ticket",
        "Go on with a blocked or paused ticket. `reply` answers its agent's question, or asks "
        "for a revision.",
    ),
    **_command("label_tickets", "Add and remove labels.", _listing),
    **_command(
        "prioritise_tickets", "A free slot takes the queued ticket with the highest priority.", _listing
    ),
    "wait_for_ticket": Tool(
        "Wait until a ticket finishes or needs a person. If `activity` is still running or queued, "
        "call it again.",
        Waiting,
        True,
        _details,
    ),
    "read_run": Tool(
        "The log of a ticket's runs: stages, what the agent said, edits, commands and verdicts.",
        Reading,
        True,
        _story,
    ),
}


class Tools:
    def __init__(self) -> None:
        self._board = connect()
        self._runners: set[Connection] = set()
        warnings.filterwarnings("ignore", "Ticket .* is queued, but nothing is running it")

    def call(self, name: str, arguments: Mapping[str, Any]) -> Json:
        if name not in TOOLS:
            raise FelixError(f"There is no tool named {name!r}.")
        if name == "wait_for_ticket":
            result = self._wait(**validated(Waiting, arguments))
        elif name == "read_run":
            given = validated(Reading, arguments)
            result = self._board.call(
                "events", ticket_id=given.pop("id"), only={"kinds": given.pop("kinds")}, **given
            )
        else:
            result = self._board.call(
                name, **{**arguments, **({"brief": True} if name == "list_tickets" else {})}
            )
            if (
                name in ("move_ticket", "resume_ticket", "edit_ticket")
                and is_going(result)
                and not self._board.is_remote
            ):
                threading.Thread(target=self._run, args=(result["id"],), daemon=True).start()
        return TOOLS[name].shape(result)

    def close(self) -> None:
        for runner in list(self._runners):
            runner.close()

    def _wait(self, id: int, seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        while is_going(ticket := self._board.call("show_ticket", id=id)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return ticket

    def _run(self, ticket_id: int) -> None:
        """With no board, this process runs the ticket, and keeps the database only for so long."""
        try:
            with connect(Duty.RUNNER) as runner:
                self._runners.add(runner)
                see_through(runner, [ticket_id], lambda _: None, only_if_in_progress=True)
        except FelixError as error:
            logger.warning("Ticket %s could not be followed: %s", ticket_id, error)
        else:
            self._runners.discard(runner)
