from enum import StrEnum
from typing import Annotated, Any, Protocol, TypedDict

from pydantic import BaseModel, ConfigDict, Field


class EventKind(StrEnum):
    STARTED = "started"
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
    APPROVAL = "approval"
    ACCEPTED = "accepted"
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


EventId = Annotated[int, Field(ge=0, le=2**62)]


class EventFilter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    run_id: EventId | None = None
    kinds: Annotated[list[EventKind], Field(min_length=1)] | None = None
    stage: str | None = None
    search: str = Field(default="", max_length=1000)  # In any letter case, edits' lines included.
    since: float | None = None
    until: float | None = None
    folded: list[EventId] = Field(default=[], max_length=200)  # Stages and commands, less their content.


class Log(Protocol):
    def __call__(self, kind: EventKind, text: str, /, **data: Any) -> None: ...
