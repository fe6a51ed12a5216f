"""Each way that a run can end early is a type."""

import threading
from concurrent import futures
from concurrent.futures import Future
from enum import StrEnum
from typing import Any


class BlockKind(StrEnum):
    SETUP = "setup"
    QUESTION = "question"
    NOT_RED = "not_red"
    NOT_GREEN = "not_green"
    REVIEW = "review"
    RACE = "race"
    CI = "ci"
    NO_CHANGE = "no_change"
    MODEL = "model"
    CAP = "cap"
    PUBLISH = "publish"
    INTERNAL = "internal"


_WAYS_ON = {
    BlockKind.SETUP: "Fix the cause, or edit the project's setup and checks, then resume.",
    BlockKind.QUESTION: "Reply, or edit the ticket, and the agent goes on from here.",
    BlockKind.NOT_RED: "Reply with what a failing test should show, or change the kind to refactor or chore.",
    BlockKind.NOT_GREEN: "Reply with a hint for three more cycles, start over, or publish as a draft.",
    BlockKind.REVIEW: "Reply with how to settle the findings, or publish as a draft.",
    BlockKind.RACE: "Resume, with a hint if you have one, for all to try again. Or pick one to go on alone.",
    BlockKind.CI: "Resume, with a hint if you have one, for two more fixes.",
    BlockKind.NO_CHANGE: "Reply with what is missing, or cancel the ticket if nothing is.",
    BlockKind.MODEL: "Mend that, or choose another model or key in Settings, then resume.",
    BlockKind.CAP: "Resume to allow as much again. Settings changes the cap.",
    BlockKind.PUBLISH: "The work is kept. Fix the cause, then resume.",
    BlockKind.INTERNAL: "The work is kept. Resume to try this step again, or start over.",
}


def way_on(kind: BlockKind, *, revising: bool) -> str:
    if revising and kind in (BlockKind.NOT_RED, BlockKind.NOT_GREEN, BlockKind.REVIEW, BlockKind.NO_CHANGE):
        return "Reply with a hint for three more cycles, or drop the revision."
    return _WAYS_ON[kind] + " Or drop the revision." * revising


class Stop(Exception):
    """Ends a run where it stands. Its checkpoint is kept."""


class Blocked(Stop):
    """A person is needed."""

    def __init__(self, kind: BlockKind, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind
        self.reason = reason


class Paused(Stop):
    """A service asked for patience. The run goes on by itself, after `seconds` if the service said so."""

    def __init__(
        self,
        reason: str,
        seconds: float | None = None,
        *,
        whole_queue: bool = True,
        patience: int | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.seconds = seconds
        self.whole_queue = whole_queue
        self.patience = patience  # How many such pauses in a row it takes to block.


class Waits(Stop):
    """The run goes on when these tickets have ended: they are changing the same files, or racing for it."""

    def __init__(self, reason: str, tickets: list[int]) -> None:
        super().__init__(reason)
        self.reason = reason
        self.tickets = tickets


class AwaitsApproval(Stop):
    """The agent has drafted something that a person must approve."""


class Guided(Stop):
    """A person has something to say to the agent, whose turn then goes on."""


class Interrupted(Stop):
    """The card was moved away, or Felix is shutting down."""


class StopSignal(threading.Event):
    def check(self) -> None:
        if self.is_set():
            raise Interrupted

    def wait_for(self, future: Future[Any]) -> None:
        while not futures.wait([future], timeout=0.05).done:
            self.check()
