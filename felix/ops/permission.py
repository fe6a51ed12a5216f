"""Whether a rated command may run."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from felix.ops.gate.risk import Risk, Tier


class Decision(StrEnum):
    RUNS = "runs"
    ASKS = "asks"
    TYPED = "asks for a typed confirmation"
    BLOCKED = "is blocked"


@dataclass(frozen=True)
class Mode:
    apply: bool = False
    yes: bool = False
    read_only: bool = False
    dry_run: bool = False
    deep: bool = False

    def decide(self, risk: Risk) -> Decision:
        if risk.tier and self.read_only:
            return Decision.BLOCKED
        if risk.tier is Tier.HIGH:
            return Decision.TYPED if self.yes else Decision.BLOCKED
        allowed = Tier.MEDIUM if self.yes else Tier.LOW if self.apply else Tier.READ_ONLY
        return Decision.RUNS if risk.tier <= allowed and not risk.asks else Decision.ASKS


class Person(Protocol):
    """Whoever is at the terminal. With nobody there, every answer is no."""

    @property
    def is_present(self) -> bool: ...

    def agrees(self, question: str, *, by_typing: str | None = None) -> bool: ...


def rating_text(risk: Risk) -> str:
    return f"{risk.tier}: {'; '.join([*risk.does, *risk.asks])}" if risk.does or risk.asks else str(risk.tier)
