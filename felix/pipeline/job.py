"""One run's belongings, as every step receives them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from felix.agents.runtime import Runtime
from felix.domain.errors import FelixError
from felix.domain.events import Log
from felix.domain.lessons import Lesson, Source, Taught
from felix.domain.models import RuntimeName
from felix.domain.projects import Project
from felix.domain.redaction import Redactor
from felix.domain.review import Comment
from felix.domain.settings import Settings
from felix.domain.spending import Budget
from felix.domain.stops import Blocked, BlockKind, StopSignal
from felix.domain.tickets import Ticket
from felix.git.clone import Clone, Upstream, identity_of
from felix.git.worktree import Worktree
from felix.github.session import Pull
from felix.home.paths import Home
from felix.home.workspace import ProjectPlaces, TicketPlaces
from felix.pipeline.progress import Progress, Work
from felix.pipeline.remote import checkout_of, fork_of, github_of, pull_of, upstream_of
from felix.pipeline.repository_files import RepositoryFiles, SharedConfig, read_repository_files
from felix.pipeline.revisions import Revision
from felix.proof.checks import CheckRunner
from felix.proof.results import CheckResult
from felix.sandbox.sandbox import Sandbox


class Cache(Protocol):
    def get(self, key: str) -> Any: ...

    def put(self, key: str, result: object) -> None: ...


class LessonBook(Protocol):
    def all(self) -> list[Lesson]: ...

    def absorb(self, taught: list[tuple[Taught, list[Source]]]) -> list[Lesson]: ...


class Desk(Protocol):
    """The board, as a run may use it."""

    def ticket(self, ticket_id: int) -> Ticket: ...

    def edit(self, **fields: Any) -> None: ...

    def titles(self) -> dict[int, str]: ...

    def attachment(self, name: str) -> bytes: ...

    def progress_of(self, ticket_id: int) -> Progress: ...

    def has_guidance(self) -> bool: ...

    def share(self, config: SharedConfig) -> Project: ...

    def claim_files(self, paths: list[str], *, anyway: bool) -> None: ...

    def answer_on_board(self, answer: Comment) -> None: ...

    def together(self) -> AbstractContextManager[None]:
        """What is stored within it is stored whole, or not at all."""
        ...

    def enter(self, models: list[str], checkpoint_for: Callable[[Ticket], Progress]) -> list[int]: ...

    def field(self, entrants: list[int], replies: list[str], *, also_blocked: bool) -> None: ...

    def dismiss_entrants(self, entrants: list[int], winner: int | None) -> None: ...


@dataclass
class Job:
    home: Home
    ticket: Ticket
    project: Project
    progress: Progress
    settings: Settings
    runtime: Callable[[RuntimeName], Runtime]  # Raises a FelixError if it is not ready.
    allowance: Callable[[Progress], Budget]  # What may be spent next. At a cap, it renews it and stops.
    github_token: str | None
    confined: bool
    redact: Redactor
    baselines: Cache
    lessons: LessonBook
    desk: Desk
    stop: StopSignal
    log: Log
    store_progress: Callable[[], None]
    finish_checks: Callable[[], None] | None = None  # Set while checks are using the worktree.
    kept_trees: set[str] = field(default_factory=set)
    known_baselines: dict[str, CheckResult] = field(default_factory=dict)

    @property
    def work(self) -> Work:
        assert self.progress.work is not None, "prepare comes first"
        return self.progress.work

    @property
    def revision(self) -> Revision:
        assert self.progress.revision is not None, "only a revision gets here"
        return self.progress.revision

    @property
    def pull(self) -> Pull:
        return pull_of(self.project, self.github_token, self.progress.pr_url)

    @property
    def choices(self) -> Ticket:
        """The ticket as it is now. Its gates and models may be changed while it runs."""
        return self.desk.ticket(self.ticket.id)

    @property
    def is_on_autopilot(self) -> bool:
        return self.project.policy.autopilot if (own := self.choices.autopilot) is None else own

    @property
    def root(self) -> str:
        """The branch that the work is bound for, below any predecessors."""
        return self.progress.stack.root if self.progress.stack else self.ticket.base or self.project.branch

    @cached_property
    def repository_files(self) -> RepositoryFiles:
        try:
            return read_repository_files(self.clone, self.root)
        except FelixError as error:
            raise Blocked(BlockKind.SETUP, f"On {self.root}, {error}") from error

    @cached_property
    def places(self) -> TicketPlaces:
        return TicketPlaces(ProjectPlaces.of(self.home, self.project), self.ticket.id)

    @cached_property
    def clone(self) -> Clone:
        return Clone(self.places.project.clone, self.stop)

    @cached_property
    def worktree(self) -> Worktree:
        return Worktree(self.clone, self.places)

    @cached_property
    def sandbox(self) -> Sandbox:
        return Sandbox(self.home, self.places, self.project.grants, self.stop, self.log, self.confined)

    @cached_property
    def checks(self) -> CheckRunner:
        return CheckRunner(self.sandbox, self.worktree, lambda: self.progress.tests.names)

    @property
    def github(self) -> str | None:
        return github_of(self.project, self.github_token)

    @property
    def upstream(self) -> Upstream:
        return upstream_of(self.project, self.github_token)

    @property
    def fork(self) -> Upstream | None:
        return fork_of(self.project, self.github_token, self.work.fork)

    @property
    def checkout(self) -> Path:
        return checkout_of(self.project, self.clone)

    @cached_property
    def identity(self) -> Mapping[str, str]:
        return identity_of(self.checkout)

    def save(self) -> None:
        """The trees first, so that no checkpoint names one that a backup would lack."""
        self.keep_trees()
        self.store_progress()

    def keep_trees(self) -> None:
        for tree in self.progress.trees - self.kept_trees if self.worktree.exists() else ():
            self.worktree.keep(f"checkpoints/{tree}", tree)
            self.kept_trees.add(tree)

    def changed_paths(self, old: str, new: str) -> list[str]:
        return [change.path for change in self.clone.changes(old, new)]
