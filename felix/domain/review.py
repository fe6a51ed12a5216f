"""Published work under review: its comments, its checks, and what its card shows."""

import hashlib
import time
from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from felix.domain.text import count, some

MERGED = "merged"  # Stands for the commit of a predecessor that is merged.
MergeMethod = Literal["merge", "squash", "rebase"]


class PullState(StrEnum):
    BRANCH = "branch"  # There is no GitHub, so it is reviewed and merged on the board.
    READY = "ready"  # Its pull request waits for a click.
    OPEN = "open"
    CLOSED = "closed"
    MERGED = "merged"


class Review(BaseModel):
    state: PullState
    base: str
    proven: str  # The commit that Felix last pushed.
    head: str  # The branch's tip, which someone else may have moved.
    draft: bool = False
    approval: Literal["approved", "changes_requested"] | None = None
    ci: Literal["pending", "passed", "failed"] | None = None
    ci_seen_on: str | None = None  # The commit whose failure has been looked into.
    hands_off: bool = False  # Felix starts nothing by itself until there is news.
    unfinished: bool = False  # Published as a draft while it was blocked.
    stacked_on: dict[int, str] = {}  # Each predecessor's commit as it was built on, or MERGED.
    stranded: bool = False  # Merged into a predecessor's branch after that was merged.
    behind: bool = False  # The base has moved on.
    waiting: int = 0  # Comments that the next revision would take.
    from_strangers: int = 0
    unsubmitted: bool = False
    conflicts: list[str] = []  # Paths that conflict with the base.
    collides_with: list[int] = []  # Tickets whose branches conflict with this one.
    problem: str | None = None  # Why this may be out of date.
    version: int = 0  # Grows whenever a comment changes.

    @property
    def doubts(self) -> list[str]:
        """What a person should know before merging."""
        doubts = {
            "it is a draft": self.draft,
            **self._doubts_of_proof,
            "its CI has failed": self.ci == "failed",
            "its CI has not finished": self.ci == "pending",
            "a reviewer has asked for changes": self.approval == "changes_requested",
            f"it has {count(self.waiting, 'unanswered comment')}": self.waiting,
        }
        return [doubt for doubt, holds in doubts.items() if holds]

    @property
    def needs_proving(self) -> bool:
        return any(self._doubts_of_proof.values())

    @property
    def _doubts_of_proof(self) -> dict[str, bool]:
        return {
            "it has commits that Felix has not proven": self.head != self.proven,
            f"{self.base} has moved since it was proven": self.behind and self.state is PullState.BRANCH,
        }

    @property
    def built_on(self) -> list[int]:
        """The tickets below it that were not merged when it was last pushed."""
        return [other for other, commit in self.stacked_on.items() if commit != MERGED]

    @property
    def why_unmergeable(self) -> str | None:
        if below := [f"#{other}" for other in self.built_on]:
            return f"It is built on {some(below)}. Merge that first, and Felix brings this one up to date."
        if self.conflicts:
            return f"It conflicts with {self.base} in {some(self.conflicts)}."
        return {
            PullState.READY: "Its pull request is not open yet.",
            PullState.CLOSED: "Its pull request is closed.",
            PullState.MERGED: "It is merged already.",
        }.get(self.state)


class Origin(StrEnum):
    INLINE = "inline"
    REVIEW = "review"  # A review's own text.
    CONVERSATION = "conversation"
    BOARD = "board"


class Comment(BaseModel):
    id: str
    thread: str  # The id of its thread's first comment.
    origin: Origin
    author: str
    body: str
    at: float = Field(default_factory=time.time)
    run_id: int = 0
    url: str | None = None
    path: str | None = None
    line: int | None = None
    side: Literal["old", "new"] = "new"
    hunk: str | None = None  # Ends with the line that it is about.
    outdated: bool = False
    resolved: bool = False
    approves: bool = False
    by_felix: bool = False
    can_write: bool = False  # Its author has write access.
    decision: Literal["accepted", "dismissed"] | None = None  # The user's.
    taken_in: int | None = None  # The revision that addresses it.

    @property
    def is_open(self) -> bool:
        return not (self.by_felix or self.resolved or self.taken_in or self.decision == "dismissed")

    @property
    def is_trusted(self) -> bool:
        return self.by_felix or self.can_write or self.decision == "accepted"

    @property
    def is_waiting(self) -> bool:
        return self.is_open and self.is_trusted

    @property
    def state(self) -> Literal["reply", "taken", "resolved", "dismissed", "waiting", "stranger"]:
        if self.is_open:
            return "waiting" if self.is_trusted else "stranger"
        if self.by_felix:
            return "reply"
        return "taken" if self.taken_in else "resolved" if self.resolved else "dismissed"

    @property
    def digest(self) -> str:
        """By this a reply says which comment it answers, as that comment read then."""
        return hashlib.sha256(f"{self.id} {self.body}".encode()).hexdigest()[:8]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or ""


class Thread(BaseModel):
    """As the agent gets it: with no word from a stranger that the user has not accepted."""

    id: str
    comments: list[Comment]
    new: list[str]  # The ids of those to address.
    withheld: int

    @property
    def asks(self) -> list[Comment]:
        return [comment for comment in self.comments if comment.id in self.new]


def waiting_threads(comments: Iterable[Comment]) -> list[Thread]:
    grouped: dict[str, list[Comment]] = {}
    for comment in sorted(comments, key=lambda comment: comment.at):
        grouped.setdefault(comment.thread, []).append(comment)
    threads = []
    for thread_id, members in grouped.items():
        if new := [comment.id for comment in members if comment.is_waiting]:
            shown = [comment for comment in members if comment.is_trusted]
            threads.append(Thread(id=thread_id, comments=shown, new=new, withheld=len(members) - len(shown)))
    return threads


class FailedCheck(BaseModel):
    name: str
    step: str | None = None
    url: str | None = None
    excerpt: str

    def __str__(self) -> str:
        return f"{self.name}, in the step “{self.step}”" if self.step else self.name
