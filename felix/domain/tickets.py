import time
import unicodedata
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from felix.domain.columns import Column, Kind
from felix.domain.stops import BlockKind

MAX_TITLE = 500
MAX_DESCRIPTION = 200_000
MAX_CRITERION = 5_000
MAX_CRITERIA = 100


def _within(text: str, what: str, limit: int) -> str:
    if len(text) > limit:
        raise ValueError(f"{what} has {len(text):,} characters, and the limit is {limit:,}.")
    if "\0" in text:
        raise ValueError(f"{what} holds a NUL character.")
    return text


def _title(text: str) -> str:
    title = _within(text.strip(), "The title", MAX_TITLE)
    if not title:
        raise ValueError("The title is empty. Say in a few words what should change.")
    if any(unicodedata.category(character) == "Cc" and character != "\t" for character in title):
        raise ValueError("The title must be one line, with no control characters.")
    return title


def _criteria(texts: list[str]) -> list[str]:
    criteria = [_within(text.strip(), "A criterion", MAX_CRITERION) for text in texts if text.strip()]
    if len(criteria) > MAX_CRITERIA:
        raise ValueError(f"There are {len(criteria):,} criteria, and the limit is {MAX_CRITERIA}.")
    return criteria


Title = Annotated[str, AfterValidator(_title)]
Description = Annotated[str, AfterValidator(lambda text: _within(text, "The description", MAX_DESCRIPTION))]
Reply = Annotated[str, AfterValidator(lambda text: _within(text.strip(), "The reply", MAX_DESCRIPTION))]
Criteria = Annotated[list[str], AfterValidator(_criteria)]
TicketId = Annotated[int, Field(ge=0, lt=2**31)]


class Activity(StrEnum):
    """The badge on a card that is In Progress."""

    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"


class Proof(StrEnum):
    PROVEN = "proven"
    BY_STATUS = "by_status"
    PARTLY = "partly"
    PRESERVED = "preserved"
    UNPROVEN = "unproven"
    STALE = "stale"  # The ticket was edited after its run.


class Ticket(BaseModel):
    id: int
    project: str
    title: str
    description: str = ""
    criteria: list[str] = []
    kind: Kind = Kind.CHANGE
    revision: int = 1
    column: Column = Column.BACKLOG
    position: float = 0
    cancelled: bool = False
    activity: Activity | None = None
    queued_at: float | None = None
    paused_until: float | None = None
    pause_reason: str | None = None
    run_id: int | None = None
    stage: str | None = None
    cycle: int = 0
    blocked_kind: BlockKind | None = None
    blocked_reason: str | None = None
    branch: str | None = None
    worktree: str | None = None
    pr_url: str | None = None
    proof: Proof | None = None
    cost_usd: float = 0
    created_at: float = Field(default_factory=time.time)

    @property
    def goals(self) -> list[str]:
        """What must be proven. A ticket without criteria is held to its title."""
        return self.criteria or [self.title]

    def settle(self) -> None:
        """Drop every badge: nothing is running, waiting or blocked."""
        self.activity = self.queued_at = self.paused_until = self.pause_reason = None
        self.blocked_kind = self.blocked_reason = None
