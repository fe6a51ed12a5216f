"""Felix's own clone of a project: its objects, its refs, and its traffic with the remote."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from felix.domain.errors import FelixError
from felix.domain.stops import StopSignal
from felix.domain.text import some
from felix.git.runner import Git, GitError
from felix.home.turns import taking_turns

FALLBACK_IDENTITY = {"user.name": "Felix", "user.email": "felix@localhost"}


@dataclass(frozen=True)
class Upstream:
    url: str
    credentials: Mapping[str, str]


@dataclass(frozen=True)
class Change:
    path: str
    status: str  # A, M, D or T
    added: int
    removed: int


@dataclass(frozen=True)
class Merge:
    tree: str
    conflicts: list[str]


class Clone:
    def __init__(self, path: Path, stop: StopSignal) -> None:
        self.path = path
        self.git = Git(path, env={"GIT_DIR": str(path / ".git")}, stop=stop)

    @classmethod
    def create(
        cls, source: Upstream, path: Path, stop: StopSignal, on_progress: Callable[[str, int], None]
    ) -> Clone:
        path.parent.mkdir(parents=True, exist_ok=True)
        git = Git(path.parent, source.credentials, {"GIT_LFS_SKIP_SMUDGE": "1"}, stop)
        # Hard links would share the user's object files, and --no-local also reports progress.
        arguments = ("--progress", "--no-local", "--origin=origin", "--", source.url, str(path))
        git.with_progress("clone", *arguments, on_progress=on_progress)
        return cls(path, stop)

    def exclusive(self) -> AbstractContextManager[None]:
        """Tickets share the clone, and git fails rather than waits when a ref is locked."""
        return taking_turns(self.path, self.git.stop)

    def remote_branches(self) -> dict[str, str]:
        listed = self.git("for-each-ref", "--format=%(refname:strip=3) %(objectname)", "refs/remotes/origin")
        tips = dict(line.split(" ") for line in listed.splitlines())
        return {name: tip for name, tip in tips.items() if name != "HEAD"}

    def choose_branch(self, wanted: str | None) -> str:
        branches = self.remote_branches()
        if not branches:
            raise FelixError("The repository is empty. Give it a first commit, then add it again.")
        branch = wanted or self.git("branch", "--show-current")
        if branch not in branches:
            problem = f"It has no branch {branch!r}." if branch else "Its default branch is unclear."
            raise FelixError(f"{problem} Choose one of: {some(list(branches))}.")
        return branch

    def fetch(self, upstream: Upstream, base: str, fork: Upstream | None = None) -> dict[str, str]:
        """Update the base branch and every ticket branch, and return the tips by name."""
        wanted = [(upstream, [base]), (fork, ["felix/*"])] if fork else [(upstream, [base, "felix/*"])]
        with self.exclusive():
            for source, names in wanted:
                refspecs = [f"+refs/heads/{name}:refs/remotes/origin/{name}" for name in names]
                options = ("-q", "--prune", "--no-tags", "--no-auto-maintenance")
                self.git.with_settings(source.credentials)("fetch", *options, "--", source.url, *refspecs)
            return self.remote_branches()

    def push(self, upstream: Upstream, commit: str, branch: str, expected: str | None = None) -> None:
        """Only ever forwards. With `expected`, a branch that someone has wound back is refused too."""
        is_forwards = expected is not None and self.contains(commit, expected)
        lease = [f"--force-with-lease=refs/heads/{branch}:{expected}"] if is_forwards else []
        git = self.git.with_settings(upstream.credentials)
        git("push", "-q", "--no-follow-tags", *lease, "--", upstream.url, f"{commit}:refs/heads/{branch}")

    def set_ref(self, ref: str, commit: str) -> None:
        self.git("update-ref", ref, commit)

    def resolve(self, revision: str) -> str | None:
        return self.git("rev-parse", "-q", "--verify", revision, allowed=(0, 1)) or None

    def tree_of(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}")

    def commit(self, tree: str, parents: Sequence[str], message: str, identity: Mapping[str, str]) -> str:
        options = [argument for parent in parents for argument in ("-p", parent)]
        return self.git.with_settings(identity)("commit-tree", "--no-gpg-sign", *options, tree, stdin=message)

    def independent(self, commits: Sequence[str]) -> list[str]:
        """The commits that no other one contains, in the order given."""
        kept = self.git("merge-base", "--independent", *commits).split()
        return [commit for commit in dict.fromkeys(commits) if commit in kept]

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.independent([commit, ancestor]) == [commit]

    def merge(self, ours: str, theirs: str) -> Merge:
        """Conflicted files come back with git's markers in them."""
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        tree, *conflicts = self.git("merge-tree", *options, ours, theirs, allowed=(0, 1)).split("\0")
        if not tree:
            raise GitError(f"{theirs[:7]} cannot be merged into the ticket's work.")
        return Merge(tree, [path for path in conflicts if path])

    def replay(self, tree: str, made_on: str, onto: str) -> Merge:
        """The change from `made_on` to `tree`, made on `onto` in its place."""
        ours, theirs = (
            self.commit(each, [made_on], "Replay\n", FALLBACK_IDENTITY) for each in (tree, self.tree_of(onto))
        )
        return self.merge(ours, theirs)

    def files(self, tree: str) -> list[str]:
        return self.git.paths("ls-tree", "-r", "--name-only", tree)

    def read(self, tree: str, path: str) -> str:
        """A file's text, or "" if the tree has none there."""
        return _printable(self.git("cat-file", "blob", f"{tree}:{path}", allowed=(0, 128)))

    def containing(self, commit: str, texts: Collection[str]) -> set[str]:
        """Those of the texts that some file of the commit holds. They reach no argument list."""
        lines = "\n".join(text for text in texts if text.isprintable() and len(text) > 3)
        found = lines and self.git(
            "grep",
            "-hoF",
            "--no-line-number",
            "--no-column",
            "-I",
            "-f",
            "-",
            commit,
            stdin=lines,
            allowed=(0, 1),
        )
        return set(found.split("\n")) - {""}

    def changes(self, old: str, new: str) -> list[Change]:
        fields = self.git.paths("diff-tree", "-r", "--raw", "--numstat", old, new)
        total = len(fields) // 3
        counts = (line.replace("-", "0", 2).split("\t", 2) for line in fields[2 * total :])
        return [
            Change(path, raw[-1], int(added), int(removed))
            for raw, path, (added, removed, _) in zip(
                fields[: 2 * total : 2], fields[1 : 2 * total : 2], counts, strict=True
            )
        ]

    def diff(self, old: str, new: str, *options: str, paths: Sequence[str] = ()) -> str:
        only = (f":(literal){path}" for path in paths)
        return _printable(
            self.git(
                "diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv", *options, old, new, "--", *only
            )
        )

    def patch_id(self, old: str, new: str) -> str:
        """The same for the same change, on whichever base it stands."""
        patch = self.git("diff-tree", "-p", "--binary", old, new)
        kept = (line for line in patch.split("\n") if not line.startswith(("index ", "@@ ")))
        return hashlib.sha256(os.fsencode("\n".join(kept))).hexdigest()

    def added_text(self, old: str, new: str) -> Iterator[tuple[str, str]]:
        """Each changed file's path, with the lines that it gains."""
        # -a is --text, which GitPython mistakes for --textconv and refuses.
        for section in f"\n{self.diff(old, new, '-U0', '-a')}".split("\ndiff --git ")[1:]:
            header, _, hunks = section.partition("\n@@")
            path = header.rpartition("\n+++ ")[2].strip('\t"').removeprefix("b/")
            yield path, "\n".join(line[1:] for line in hunks.split("\n") if line.startswith("+"))

    def overlay(
        self,
        tree: str,
        source: str,
        paths: Sequence[str],
        scratch: Path,
        texts: Mapping[str, str] = MappingProxyType({}),
    ) -> str:
        """`tree`, with these paths as they are (or are not) in `source`, and these files' texts."""
        wanted = set(paths)
        fields = self.git.paths("diff-tree", "-r", "--raw", tree, source)
        entries = [
            f"{raw.split()[1]} {raw.split()[3]}\t{path}\0"
            for raw, path in zip(fields[::2], fields[1::2], strict=True)
            if path in wanted
        ]
        for path, text in texts.items():
            entries.append(f"100644 {self.git('hash-object', '-w', '--stdin', stdin=text)}\t{path}\0")
        if not entries:
            return self.tree_of(tree)
        (scratch / "index.lock").unlink(missing_ok=True)
        git = self.git.with_env(GIT_INDEX_FILE=str(scratch / "index"))
        git("read-tree", tree)
        git("update-index", "-z", "--replace", "--index-info", stdin="".join(entries))
        return git("write-tree")


def identity_of(checkout: Path) -> dict[str, str]:
    """Who commits: the name and address that git would use in that checkout, if it has any."""
    listed = Git(checkout)("config", "--get-regexp", r"^user\.(name|email)$", allowed=(0, 1))
    configured = (line.partition(" ") for line in listed.splitlines())
    return FALLBACK_IDENTITY | {name: value for name, _, value in configured if value}


def _printable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")
