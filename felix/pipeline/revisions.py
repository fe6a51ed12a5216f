"""A revision is one more round on published work: why it began, and what came of it."""

import secrets
import time
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field

from felix.domain.review import FailedCheck, Thread


class Cause(StrEnum):
    FIRST = "first"
    COMMENTS = "comments"
    REQUEST = "request"  # The user typed what they want.
    BY_HAND = "by_hand"  # A person took over, and handed the worktree back.
    CI = "ci"
    CONFLICT = "conflict"
    STACK = "stack"  # A predecessor was revised or merged.
    UPDATE = "update"  # The finished ticket was started again.


class Revision(BaseModel):
    number: int
    cause: Cause
    before: dict[str, Any]  # The checkpoint to go back to if it is dropped.
    key: str = Field(default_factory=lambda: secrets.token_hex(6))  # Marks its replies.
    threads: list[Thread] = []
    request: str | None = None
    failures: list[FailedCheck] = []
    judged: str | None = None  # The tree whose tests were last shown red.
    changed: bool = False
    summary: str = ""
    answers: dict[str, str] = {}  # By thread.

    @property
    def unanswered(self) -> list[str]:
        return [thread.id for thread in self.threads if thread.id not in self.answers]


class Published(BaseModel):
    number: int
    cause: Cause
    commit: str
    base: str
    cycles: int
    at: float = Field(default_factory=time.time)
    request: str | None = None
    summary: str = ""


class Remark(BaseModel):
    """Something that a person with write access said, from which a lesson may be drawn."""

    author: str
    text: str
    about: str = ""
    hunk: str | None = None
    url: str | None = None
    thread: str | None = None
