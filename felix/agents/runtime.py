"""What the pipeline needs from any coding agent."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from felix.agents.failures import silence
from felix.domain.events import Log
from felix.domain.models import Offer
from felix.domain.redaction import Redactor
from felix.domain.spending import Budget, Usage
from felix.domain.stops import Guided, Interrupted, Stop, StopSignal
from felix.sandbox.process import Completed
from felix.sandbox.sandbox import Limits

LAUNCH = Path(__file__).with_name("launch.py")


class BudgetSpent(Stop):
    """The conversation has spent what it was opened with."""


@dataclass(frozen=True)
class Program:
    """An agent that edits files by itself, and must therefore run in the sandbox."""

    argv: Sequence[str]
    env: Mapping[str, str]
    port: int  # Of the host's loopback. It can reach nothing else.
    hidden: Sequence[str]  # Files of the worktree that it cannot open.
    blanked: Sequence[str]  # Those that it finds to hold no settings.
    is_over: Callable[[], bool]


@dataclass(frozen=True)
class Ran:
    output: str
    edited: list[str]


class Host(Protocol):
    @property
    def scratch(self) -> Path:
        """The program's home, which no other command can reach."""
        ...

    def run(self, program: Program, limits: Limits) -> Ran: ...


@dataclass(frozen=True)
class Workplace:
    worktree: Path
    system_prompt: str
    shell: Callable[[str, Limits], Completed]
    shell_description: str
    setup: Callable[[], Completed] | None  # With None there is no project, and the shell is the only tool.
    host: Host | None
    report_type: type[BaseModel]
    unreadable: tuple[str, ...]  # Copied files, which hold secrets.
    frozen: tuple[str, ...]  # Submodules, whose edits no commit could carry.
    redact: Redactor
    budget: Budget
    meter: Callable[[Usage], None]  # Told what the turn has used so far, after each request.
    model: str | None  # With None, the runtime's own default.
    silence_seconds: float
    log: Log
    stop: StopSignal
    has_guidance: Callable[[], bool]

    def why_interrupt(self, heard_at: float | None) -> Stop | None:
        """Ask it while the model has the word, and never while a command runs."""
        if self.stop.is_set():
            return Interrupted()
        if self.has_guidance():
            return Guided()
        is_silent = heard_at is not None and time.monotonic() - heard_at > self.silence_seconds
        return silence(self.silence_seconds) if is_silent else None

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.worktree}/")


@dataclass(frozen=True)
class Turn:
    """A turn that ends in a stop has still cost something, and may even have reported."""

    report: BaseModel | None
    usage: Usage
    stop: Stop | None


class Conversation(Protocol):
    def send(self, prompt: str, limits: Limits) -> Turn: ...

    def close(self) -> None: ...


class Runtime(Protocol):
    def offers(self) -> list[Offer]:
        """Its models. Raises a FelixError if its service cannot be reached, or refuses the key."""
        ...

    def check(self, model: str | None) -> None:
        """Raises a FelixError if the model cannot work. It costs nothing."""
        ...

    def remembers(self, conversation_id: str) -> bool: ...

    def open(self, conversation_id: str, workplace: Workplace, fork_of: str | None) -> Conversation:
        """Continue the conversation if it is remembered, or else begin it, as a copy of any `fork_of`."""
        ...
