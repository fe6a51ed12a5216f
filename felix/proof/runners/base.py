from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from felix.proof.results import Outcome


@dataclass(frozen=True)
class Invocation:
    command: str
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    test: str
    outcome: Outcome
    message: str = ""


@dataclass(frozen=True)
class Site:
    worktree: Path
    directory: Path  # Where the check runs.
    reports: Path  # An empty directory for the runner's report.


class Runner(Protocol):
    def runs(self, command: str, site: Site) -> bool: ...

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        """The command, made to report each test. It may narrow itself to the `focus` files."""
        ...

    def read(self, site: Site) -> list[Case] | None:
        """None if the runner ended without a report."""
        ...
