import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from felix.domain.text import shorten, without_colour
from felix.proof.results import Outcome

LARGEST_REPORT_BYTES = 200 * 1024 * 1024
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_COMPOUND = re.compile(r"[;&|<>()#\n]")


@dataclass(frozen=True)
class Invocation:
    command: str
    env: dict[str, str] = field(default_factory=dict)


@dataclass
class Case:
    test: str
    outcome: Outcome
    message: str = ""

    def __post_init__(self) -> None:
        self.message = shorten(without_colour(self.message), 3000) if self.outcome.is_red else ""


@dataclass(frozen=True)
class Site:
    worktree: Path
    directory: Path  # Where the check runs.
    reports: Path  # An empty directory for the runner's report.

    def name(self, path: str | Path) -> str:
        """A path as tests are named: from the repository's root."""
        return str(self.directory / path).removeprefix(f"{self.worktree}/")

    def from_directory(self, files: Sequence[str]) -> list[str]:
        paths = (self.worktree / file for file in files)
        return [
            f"./{path.relative_to(self.directory)}" for path in paths if path.is_relative_to(self.directory)
        ]

    def install(self, reporter: str) -> Path:
        """Put one of Felix's reporters where the sandbox can see it."""
        return Path(shutil.copy(Path(__file__).parent / "reporters" / reporter, self.reports))


class Runner(Protocol):
    def runs(self, command: str, site: Site) -> bool: ...

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        """The command, made to report each test. It may narrow itself to the `focus` files."""
        ...

    def read(self, site: Site) -> list[Case] | None:
        """None if the runner ended without a report."""
        ...


def is_plain_file(path: Path) -> bool:
    """The tests could have left a link or a pipe in a file's place."""
    return path.resolve() == path and path.is_file() and path.stat().st_size <= LARGEST_REPORT_BYTES


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if is_plain_file(path) else ""


def only_call(program: re.Pattern[str], command: str) -> re.Match[str] | None:
    """A second call would overwrite the first one's report."""
    calls = list(program.finditer(command))
    return calls[0] if len(calls) == 1 else None


def takes_arguments(call: re.Match[str] | None) -> bool:
    """Whether words added to the command would reach this program, and not a later one or `sh -c`."""
    if call is None:
        return False
    before, after = (
        _QUOTED.sub("", part) for part in (call.string[: call.start()], call.string[call.end() :])
    )
    return not _COMPOUND.search(after) and not {"'", '"'} & set(before)
