"""Each person's latest moves and deletions, and the way back from them."""

from collections import defaultdict, deque
from typing import TYPE_CHECKING, Any, NamedTuple

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.text import word_list
from felix.domain.tickets import Activity, Ticket
from felix.engine.acting import Act
from felix.engine.steering import follow, refuse_if_spent

if TYPE_CHECKING:
    from felix.engine.engine import Engine

KEPT_ACTS = 30
RESTORED = ("position", "cancelled", "shelf", "labels", "priority")
BADGES = ("blocked_kind", "blocked_reason", "notice")
# While these are unchanged, so is what put the card in Dev Complete or Blocked.
RUN = word_list("run_id stage cycle proof cost_usd unpriced_tokens revision revising is_merged")
State = dict[str, Any]


class Change(NamedTuple):
    before: State
    after: State


class Undoing:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._acts: dict[str, deque[dict[int, Change]]] = defaultdict(lambda: deque(maxlen=KEPT_ACTS))

    def remember(self, act: Act) -> None:
        changes = {key: Change(_state(before), _state(act.after[key])) for key, before in act.before.items()}
        if changes:
            with self._engine.board.lock:
                self._acts[act.caller.name].append(changes)

    def forget_all(self) -> None:
        self._acts.clear()

    def undo(self, name: str, ticket_id: int | None) -> list[Ticket]:
        """All of the act or none. One that cannot be undone is dropped, so that earlier ones can be."""
        engine = self._engine
        with engine.board.lock:
            acts = self._acts[name]
            changes = next((each for each in reversed(acts) if ticket_id is None or ticket_id in each), None)
            if changes is None:
                raise FelixError("There is nothing to undo.")
            acts.remove(changes)
            with engine.board.editing_all(list(changes)) as tickets:
                for ticket in tickets:
                    self._put_back(ticket, *changes[ticket.id])
            follow(engine, *tickets)
        return tickets

    def _put_back(self, ticket: Ticket, before: State, after: State) -> None:
        touched = [name for name in ("column", *RESTORED) if before[name] != after[name]]
        has_moved_on = ticket.column is not after["column"] and "position" in touched
        if has_moved_on or any(getattr(ticket, name) != after[name] for name in {*touched} - {"position"}):
            raise FelixError(f"#{ticket.id} has changed since, so nothing was undone.")
        if "column" in touched:
            column = before["column"]
            is_verdict = column in (Column.DEV_COMPLETE, Column.BLOCKED)
            if is_verdict and (
                ticket.activity is Activity.RUNNING
                or any(getattr(ticket, name) != before[name] for name in RUN)
            ):
                raise FelixError(f"#{ticket.id} has gone on since, so it cannot go back to {column.label}.")
            if before["activity"]:
                refuse_if_spent(ticket)
            self._engine.board.place(ticket, column, before["position"])
            if before["activity"] is Activity.PAUSED and not before["paused_until"]:
                ticket.activity = Activity.PAUSED
            touched += ["cancelled", *BADGES]
        for name in touched:
            setattr(ticket, name, before[name])


def _state(ticket: Ticket) -> State:
    return {
        name: getattr(ticket, name)
        for name in ("column", "activity", "paused_until", *RESTORED, *BADGES, *RUN)
    }
