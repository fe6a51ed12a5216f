"""What the pipeline needs from any coding agent."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from felix.domain.events import Log
from felix.domain.redaction import Redactor
from felix.domain.stops import Stop, StopSignal
from felix.sandbox.process import Completed
from felix.sandbox.sandbox import Limits


class BudgetSpent(Stop):
    """The conversation has spent what it was opened with."""


@dataclass(frozen=True)
class Workplace:
    worktree: Path
    system_prompt: str
    shell: Callable[[str, Limits], Completed]
    shell_description: str
    setup: Callable[[], Completed] | None  # With None there is no project, and the shell is the only tool.
    report_type: type[BaseModel]
    unreadable: tuple[str, ...]  # Copied files, which hold secrets.
    frozen: tuple[str, ...]  # Submodules, whose edits no commit could carry.
    redact: Redactor
    budget_usd: float
    model: str | None  # With None, the runtime's own default.
    silence_seconds: float
    log: Log
    stop: StopSignal
    has_guidance: Callable[[], bool]


@dataclass(frozen=True)
class Usage:
    cost_usd: float = 0
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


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
    def remembers(self, conversation_id: str) -> bool: ...

    def open(self, conversation_id: str, workplace: Workplace, fork_of: str | None) -> Conversation:
        """Continue the conversation if it is remembered, or else begin it, as a copy of any `fork_of`."""
        ...
