import time
import unicodedata
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, computed_field

from felix.domain.columns import Column, Kind, Priority
from felix.domain.errors import FelixError
from felix.domain.review import PullState, Review
from felix.domain.stops import BlockKind

MAX_TITLE = 500
MAX_DESCRIPTION = 200_000
MAX_CRITERION = 5_000
MAX_CRITERIA = 100
MAX_COMMENT = 65_536
MAX_LABEL = 40
MOST_LABELS = 20
MOST_ATTACHMENTS = 20
MOST_AT_ONCE = 20_000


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


def _comment(text: str) -> str:
    if not text.strip():
        raise ValueError("The comment is empty.")
    return _within(text.strip(), "The comment", MAX_COMMENT)


def _label(text: str) -> str:
    label = _within(" ".join(text.split()), "A label", MAX_LABEL)
    if not label or any(unicodedata.category(character) == "Cc" for character in label):
        raise ValueError("A label needs some text, with no control characters.")
    return label


def _criteria(texts: list[str]) -> list[str]:
    criteria = [_within(text.strip(), "A criterion", MAX_CRITERION) for text in texts if text.strip()]
    if len(criteria) > MAX_CRITERIA:
        raise ValueError(f"There are {len(criteria):,} criteria, and the limit is {MAX_CRITERIA}.")
    return criteria


Title = Annotated[str, AfterValidator(_title)]
Description = Annotated[str, AfterValidator(lambda text: _within(text, "The description", MAX_DESCRIPTION))]
Reply = Annotated[str, AfterValidator(lambda text: _within(text.strip(), "The reply", MAX_DESCRIPTION))]
CommentText = Annotated[str, AfterValidator(_comment)]
Criteria = Annotated[list[str], AfterValidator(_criteria)]
TicketId = Annotated[int, Field(ge=0, lt=2**31)]
ManyIds = Annotated[list[TicketId], Field(min_length=1, max_length=MOST_AT_ONCE)]
Label = Annotated[str, AfterValidator(_label)]
Shelf = Literal["archived", "deleted", "ops", "race", "ci"]


class Activity(StrEnum):
    """The badge on a card that is In Progress or In Review."""

    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    WAITING = "waiting"  # For other tickets, or for room under the limit of pull requests.
    APPROVAL = "approval"


class Need(StrEnum):
    """What a ticket wants of a person."""

    APPROVAL = "approval"
    QUESTION = "question"
    BLOCK = "block"
    REVIEW = "review"


class Purpose(StrEnum):
    BUILD = "build"
    DECOMPOSE = "decompose"  # These two propose tickets, and change no code.
    SUGGEST = "suggest"
    OPS = "ops"  # The record of a repair of this machine.
    ENTRY = "entry"  # One model's try at its parent, in a race.


class Proof(StrEnum):
    PROVEN = "proven"
    BY_STATUS = "by_status"
    PARTLY = "partly"
    PRESERVED = "preserved"
    UNPROVEN = "unproven"
    STALE = "stale"  # The ticket was edited after its run.


class Entry(BaseModel):
    model: str
    race_run: int  # The parent's run that holds the race.
    passed: bool = False
    won: bool | None = None  # With None, the race is not decided.


class Ticket(BaseModel):
    id: int
    project: str
    title: str
    description: str = ""
    criteria: list[str] = []
    kind: Kind = Kind.CHANGE
    attachments: list[str] = []
    labels: list[str] = []
    priority: Priority = Priority.NORMAL
    shelf: Shelf | None = None  # Why it is off the board.
    purpose: Purpose = Purpose.BUILD
    parent: int | None = None  # The goal that it came from.
    source: str | None = None  # What it was imported from.
    # With None, the project decides.
    spec: bool | None = None
    plan: bool | None = None
    autopilot: bool | None = None
    model: str | None = None
    stage_models: dict[str, str] = {}
    race: list[str] = []  # The models that implement it side by side.
    takes_cheapest: bool = False
    entry: Entry | None = None
    after: list[int] = []
    chain: str | None = None
    follows: int | None = None  # The ticket before it in its chain.
    skips_limit: bool = False
    base: str | None = None  # The branch to start from, if not the project's.
    revision: int = 1  # Of its text.
    column: Column = Column.BACKLOG
    position: float = 0
    cancelled: bool = False
    activity: Activity | None = None
    queued_at: float | None = None
    paused_until: float | None = None
    pause_reason: str | None = None
    touches: list[str] = []  # The files that it holds while it runs.
    waits_for: list[int] = []
    run_id: int | None = None
    stage: str | None = None
    cycle: int = 0
    blocked_kind: BlockKind | None = None
    blocked_reason: str | None = None
    branch: str | None = None
    worktree: str | None = None
    pr_url: str | None = None
    proof: Proof | None = None
    review: Review | None = None  # Set once its branch is pushed.
    revising: bool = False
    guidance: list[str] = []  # Sent to its run, and not yet taken up.
    taken_by: str | None = None  # The person who has its worktree.
    dev_url: str | None = None
    notice: str | None = None
    cost_usd: float = 0
    unpriced_tokens: int = 0  # What it used beyond `cost_usd`, at a price that nobody has stated.
    created_at: float = Field(default_factory=time.time)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def needs(self) -> Need | None:
        if self.shelf:
            return None
        if self.activity is Activity.APPROVAL:
            return Need.APPROVAL
        if self.column is Column.BLOCKED:
            return Need.QUESTION if self.blocked_kind is BlockKind.QUESTION else Need.BLOCK
        return (
            Need.REVIEW if self.column is Column.DEV_COMPLETE and self.review and not self.is_merged else None
        )

    @property
    def goals(self) -> list[str]:
        """What must be proven. A ticket without criteria is held to its title."""
        return self.criteria or [self.title]

    @property
    def predecessors(self) -> list[int]:
        return list(dict.fromkeys([*filter(None, [self.follows]), *self.after]))

    @property
    def issue(self) -> str | None:
        """The number of the GitHub issue that its pull request closes."""
        kind, _, number = (self.source or "").partition(":")
        return number if kind == "issue" else None

    @property
    def is_merged(self) -> bool:
        return self.review is not None and self.review.state is PullState.MERGED

    @property
    def doubts(self) -> list[str]:
        own = {
            "it was edited since its run": self.proof is Proof.STALE,
            "its latest work is not finished, and would be left out": self.stage is not None,
        }
        return [*(self.review.doubts if self.review else ()), *(doubt for doubt in own if own[doubt])]

    @property
    def is_held_by_user(self) -> bool:
        is_paused_by_hand = self.activity is Activity.PAUSED and not self.paused_until
        return is_paused_by_hand or self.activity is Activity.APPROVAL or self.taken_by is not None

    @property
    def is_racing(self) -> bool:
        return self.stage == "race" and self.activity is not None and not self.is_held_by_user

    @property
    def standing(self) -> str:
        """An entrant's, in its race."""
        if self.activity:
            return self.activity.value
        return "passed" if self.entry and self.entry.passed else "blocked" if self.blocked_kind else "stopped"

    def refuse_if_felixs_own(self) -> None:
        if what := {"ops": "an ops run", "ci": "a run in CI"}.get(str(self.shelf)):
            raise FelixError(f"#{self.id} is the record of {what}, and cannot be changed.")
        if self.purpose is Purpose.ENTRY:
            raise FelixError(
                f"#{self.id} is an entrant in the race of ticket {self.parent}. Act on that one."
            )

    def refuse_if_running(self) -> None:
        if self.activity is Activity.RUNNING:
            raise FelixError(f"Ticket {self.id} is running. Pause or stop it first; its work is kept.")

    def refuse_if_taken(self) -> None:
        if self.taken_by:
            raise FelixError(f"{self.taken_by} has taken over ticket {self.id}. Hand it back first.")

    def settle(self) -> None:
        """Drop every badge: nothing is running, waiting or blocked."""
        self.activity = self.queued_at = self.paused_until = self.pause_reason = None
        self.blocked_kind = self.blocked_reason = self.notice = None
        self.waits_for = []


def overlap(ours: list[str], theirs: list[str]) -> set[str]:
    """The paths that both sides touch. A directory stands for all that it holds."""

    def within(paths: list[str], places: set[str]) -> set[str]:
        return {
            path for path in paths if not places.isdisjoint([path, *map(str, PurePosixPath(path).parents)])
        }

    return within(ours, set(theirs)) | within(theirs, set(ours))
