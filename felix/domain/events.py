from enum import StrEnum
from typing import Any, Protocol, TypedDict


class EventKind(StrEnum):
    STAGE = "stage"
    PROMPT = "prompt"
    THINKING = "thinking"
    TEXT = "text"
    READ = "read"
    SEARCH = "search"
    EDIT = "edit"
    COMMAND = "command"
    OUTPUT = "output"
    EXIT = "exit"
    TOOL_ERROR = "tool_error"
    REPORT = "report"
    COST = "cost"
    CHECK = "check"
    VERDICT = "verdict"
    NOTE = "note"
    REPLY = "reply"
    PAUSED = "paused"
    STOPPED = "stopped"
    BLOCKED = "blocked"
    PUBLISHED = "published"
    WAITING = "waiting"
    REVISION = "revision"
    LESSONS = "lessons"
    MERGED = "merged"


class Event(TypedDict):
    """One line of a run's log. A plain dict, because they come in bursts of thousands."""

    id: int
    ticket_id: int
    run_id: int | None
    at: float
    stage: str | None
    cycle: int
    kind: str
    text: str
    data: dict[str, Any]


class Log(Protocol):
    def __call__(self, kind: EventKind, text: str, /, **data: Any) -> None: ...
