"""Where a project's clone and each ticket's files lie."""

import shutil
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from felix.domain.projects import Project
from felix.home.paths import Home, write_private

CONTEXT_DIRECTORY = ".agent/context"


@dataclass(frozen=True)
class ProjectPlaces:
    root: Path

    @classmethod
    def of(cls, home: Home, project: Project) -> ProjectPlaces:
        return cls(home.workspace / project.directory)

    @property
    def clone(self) -> Path:
        return self.root / "repo-main"

    @property
    def cache(self) -> Path:
        return self.root / "cache"


class TicketPlaces:
    def __init__(self, project: ProjectPlaces, ticket_id: int) -> None:
        self.project = project
        self.ticket_id = ticket_id
        self.worktree = project.root / "worktrees" / str(ticket_id)
        self.context = self.worktree / CONTEXT_DIRECTORY

        # Sandboxed commands can write these four.
        self.private = project.root / "private" / str(ticket_id)
        self.private_git = self.private / "git"
        self.sandbox_home = self.private / "home"
        self.temporary = self.private / "tmp"
        self.reports = self.private / "reports"

        # Only Felix writes these.
        self.git = project.clone / ".git" / "worktrees" / str(ticket_id)
        self.private_git_pointer = self.private / "git-pointer"
        self.excludes = self.private / "excludes"
        self.way_back = self.private / "way-back"

    def set_aside(self, paths: Iterable[str]) -> Path:
        """Move these out of the worktree, or with "." all of it. Returns the directory that keeps them."""
        kept = self.project.root / "set-aside" / str(self.ticket_id) / f"{datetime.now():%Y%m%d-%H%M%S.%f}"
        for path in paths:
            (kept / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.worktree / path, kept / path)
        return kept

    def point_git_at(self, directory: Path) -> None:
        write_private(self.worktree / ".git", f"gitdir: {directory}\n", mode=0o644)

    def create(self) -> None:
        for directory in (
            self.private_git,
            self.sandbox_home,
            self.temporary,
            self.reports,
            self.project.cache,
        ):
            directory.mkdir(parents=True, exist_ok=True)


def remove_path(path: Path) -> None:
    """Delete a file, link or tree, including the read-only directories that Go and others leave."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        _make_removable(path)
        shutil.rmtree(path)


def _make_removable(directory: Path) -> None:
    directory.chmod(stat.S_IRWXU)
    for child in directory.iterdir():
        if child.is_dir() and not child.is_symlink():
            _make_removable(child)
