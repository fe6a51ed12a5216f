"""What an ops run found and did."""

import secrets
import time
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field


class Verdict(StrEnum):
    FIXED = "fixed"
    PARTLY_FIXED = "partly fixed"
    NOT_FIXED = "not fixed"
    NOTHING_WRONG = "nothing wrong"
    PROPOSED_ONLY = "proposed only"


class Quote(BaseModel):
    command: str
    output: str = Field(description="Copied exactly from that command's output")


class Named(BaseModel):
    command: str
    purpose: str


class Bug(BaseModel):
    project: str
    title: str
    description: str
    criteria: list[str] = []


class OpsReport(BaseModel):
    summary: str = Field(description="The root cause, or what was done, in a few plain sentences")
    evidence: list[Quote] = []
    probes: list[Named] = Field(default=[], description="Read-only; exit 0 only when the problem is gone")
    guards: list[Named] = Field(
        default=[], description="Read-only; exit 0 now, and a bad fix would break them"
    )
    plan: list[Named] = []
    bug: Bug | None = None


class Probe(Named):
    is_guard: bool = False
    before: bool | None = None
    after: bool | None = None
    why_not_run: str | None = None


class Refusal(BaseModel):
    command: str
    reason: str


class State(BaseModel, frozen=True):
    kind: Literal["file", "directory", "link"]
    mode: int
    owner: tuple[int, int]
    content: str | None = None  # A file's SHA-256 or a link's target, unless only modes are at stake.


class FileChange(BaseModel):
    before: State | None
    after: State | None = None
    saved: str | None = None  # Where its earlier content is kept.
    modified_at: int | None = None
    inode: int | None = None


class Step(BaseModel):
    """An entry of the ledger. It is stored as `begun` before its command starts."""

    command: str
    directory: str
    tier: str
    status: Literal["begun", "ran", "failed", "undone"] = "begun"
    lasting: list[str] = []
    files: dict[str, FileChange] = {}
    inverses: list[str] = []

    @property
    def can_be_undone(self) -> bool:
        return self.status != "undone" and bool(self.files or self.inverses)


class Record(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(3))
    problem: str
    directory: str
    started_at: float = Field(default_factory=time.time)
    ended_at: float | None = None
    process: tuple[int, float] | None = None  # Its id and start, to tell a killed run from a live one.
    stage: str | None = None
    skills: list[str] = []
    cause: str = ""
    evidence: list[Quote] = []
    probes: list[Probe] = []
    plan: list[Named] = []
    commands: list[str] = []  # Every one that the agent asked for.
    ledger: list[Step] = []
    refusals: list[Refusal] = []  # Of the fix's commands.
    summary: str = ""
    bug: Bug | None = None
    verdict: Verdict | None = None
    stopped_because: str | None = None
    cost_usd: float = 0

    @property
    def can_be_undone(self) -> bool:
        return any(step.can_be_undone for step in self.ledger)

    @property
    def made_worse(self) -> list[Probe]:
        return [probe for probe in self.probes if probe.before and probe.after is False]

    def judged(self) -> Verdict:
        """From the probes and the ledger alone. A probe that could not run vouches for nothing."""
        is_whole = not any(probe.why_not_run and not probe.is_guard for probe in self.probes)
        failing = [probe for probe in self.probes if probe.before is False]
        if not failing:
            has_passed = any(probe.before and not probe.is_guard for probe in self.probes)
            return Verdict.NOTHING_WRONG if has_passed and is_whole else Verdict.PROPOSED_ONLY
        if not self.ledger:
            return Verdict.PROPOSED_ONLY
        cured = sum(probe.after is True for probe in failing)
        if cured == len(failing) and is_whole and not self.made_worse:
            return Verdict.FIXED
        return Verdict.PARTLY_FIXED if cured else Verdict.NOT_FIXED
