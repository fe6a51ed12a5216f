"""Whose command this thread is carrying out, and what it has changed."""

from contextvars import ContextVar
from dataclasses import dataclass, field

from felix.domain.people import FELIX, Caller
from felix.domain.tickets import Ticket


@dataclass
class Act:
    caller: Caller
    before: dict[int, Ticket] = field(default_factory=dict)
    after: dict[int, Ticket] = field(default_factory=dict)


current_act: ContextVar[Act | None] = ContextVar("current_act", default=None)


def caller() -> Caller:
    return act.caller if (act := current_act.get()) else FELIX
