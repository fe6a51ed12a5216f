"""A ticket's worktree, seen as a series of git trees."""

import hashlib
import math
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from felix.domain.stops import StopSignal
from felix.git.clone import FALLBACK_IDENTITY, Clone
from felix.git.runner import Git
from felix.git.untouched import untouched
from felix.home.paths import write_private
from felix.home.workspace import CONTEXT_DIRECTORY, TicketPlaces, remove_path

# No trailing slashes: `.venv/` would not match a link named .venv.
CACHES = (
    *("__pycache__", "*.pyc", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"),
    *(".coverage", ".coverage.*", ".nyc_output", ".eslintcache", ".DS_Store", "*.swp"),
    ".aider.tags.cache.v*",
)
LFS = {"filter.lfs.process": "git-lfs filter-process", "filter.lfs.required": "true"}
ENVIRONMENTS = (".venv", "node_modules", "*.egg-info", f"/{CONTEXT_DIRECTORY}")


class Worktree:
    def __init__(self, clone: Clone, places: TicketPlaces) -> None:
        self.clone = clone
        self.places = places
        self.path = places.worktree
        self.refs = f"refs/felix/tickets/{places.ticket_id}"
        self._last_written = (b"", "")  # The digest of an index, and its tree.
        self._refresh_at = math.inf
        # Named outright, so that the worktree's .git file is never believed.
        self._git = Git(
            self.path,
            {"core.excludesFile": str(places.excludes), **(LFS if shutil.which("git-lfs") else {})},
            {"GIT_DIR": str(self.places.git), "GIT_WORK_TREE": str(self.path)},
        )

    def exists(self) -> bool:
        """The private git directory is made last, so a half-made worktree does not count."""
        return self.path.is_dir() and self.places.git.is_dir() and self.places.private_git_pointer.exists()

    def create(self, branch: str, commit: str, tree: str | None = None) -> None:
        self.remove()
        self.places.create()
        with self.clone.exclusive():
            self.clone.git(
                "worktree", "add", "-q", "--no-track", "--no-checkout", "-B", branch, str(self.path), commit
            )
        self._git.with_settings({"checkout.workers": "0"})("read-tree", "--reset", "-u", tree or commit)
        self._refresh_at = int(time.time()) + 1
        self.exclude([])

    def recover(self) -> None:
        """Undo what a crash may have left: a lock, a swapped .git file, or other code on show."""
        for lock in self.places.git.glob("*.lock"):
            lock.unlink()
        self.places.point_git_at(self.places.git)
        self._go_back()

    def _go_back(self) -> None:
        if self.places.way_back.exists():
            self.restore(self.places.way_back.read_text())
            self.places.way_back.unlink()

    def remove(self) -> None:
        for path in (self.places.private_git_pointer, self.path, self.places.private):
            remove_path(path)
        with self.clone.exclusive():
            remove_path(self.places.git)

    def exclude(self, provisioned: Iterable[str]) -> None:
        """Keep these paths, and the usual caches, out of every snapshot."""
        literal = ("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in provisioned if path.isprintable())
        write_private(self.places.excludes, "\n".join([*CACHES, *ENVIRONMENTS, *literal, ""]))

    def snapshot(self) -> str:
        """The tree as it stands."""
        self._stage_changes()
        return self._tree_of_index()

    def _stage_changes(self) -> bool:
        """False if there were none. Not `git add`, which runs git inside any repository that it finds."""
        if time.time() > self._refresh_at:
            # Until the index is a second newer than the checked-out files, git reads each of them every time.
            self._refresh_at = math.inf
            self._git("update-index", "-q", "--ignore-submodules", "--refresh")
        if changed := set(self._git.paths("ls-files", "--others", "--modified", "--exclude-standard")):
            changed -= untouched(self._git, set(filter(self._is_present, changed)))
        if files := [path for path in sorted(changed) if not self._is_directory(path)]:
            # Deletions first: a file may have become a directory, or the reverse.
            gone = [path for path in files if not self._is_present(path)]
            kept = [path for path in files if self._is_present(path)]
            for options, paths in ((["--force-remove"], gone), (["--add", "--replace"], kept)):
                if paths:
                    self._git("update-index", *options, "-z", "--stdin", stdin="\0".join([*paths, ""]))
        return bool(changed)

    def _tree_of_index(self) -> str:
        """Most snapshots find the index as the last one left it."""
        digest = hashlib.sha256((self.places.git / "index").read_bytes()).digest()
        known, tree = self._last_written
        if digest != known:
            self._last_written = (digest, tree := self._git("write-tree"))
        return tree

    def restore(self, tree: str) -> None:
        """Make the worktree hold this tree. Ignored files stay."""
        if self._stage_changes() or self._tree_of_index() != tree:
            self._git("read-tree", "--reset", "-u", tree)

    @contextmanager
    def showing(self, tree: str | None = None) -> Iterator[str]:
        """Hold this tree, or the present one, with what setup built. Whatever happens is undone."""
        current = self.snapshot()
        write_private(self.places.way_back, current)
        try:
            if tree and tree != current:
                self._git("read-tree", "--reset", "-u", tree)
            yield tree or current
        finally:
            self._go_back()

    def untracked(self) -> list[str]:
        """Everything outside the last snapshot, ignored or not. A whole directory counts once."""
        paths = self._git.paths("ls-files", "--others", "--directory", "--no-empty-directory")
        return [path.rstrip("/") for path in paths]

    def point_at(self, commit: str) -> None:
        """Move the branch, leaving the files alone."""
        self._git("update-ref", "HEAD", commit)

    def keep(self, name: str, tree: str) -> str:
        """Save a tree under a ref of the clone, where it outlives the worktree."""
        unstoppable = Clone(self.clone.path, StopSignal())
        head = self._git("rev-parse", "HEAD")
        message = f"Work on ticket {self.places.ticket_id}\n"
        unstoppable.set_ref(
            f"{self.refs}/{name}", unstoppable.commit(tree, [head], message, FALLBACK_IDENTITY)
        )
        return f"{self.refs}/{name}"

    def _is_directory(self, path: str) -> bool:
        return (self.path / path).is_dir() and not (self.path / path).is_symlink()

    def _is_present(self, path: str) -> bool:
        file = self.path / path
        return file.parent.resolve() == file.parent and (file.is_symlink() or file.is_file())
