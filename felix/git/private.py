"""The git directory that sandboxed commands see. It borrows the clone's objects and cannot touch them."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from felix.git.clone import Clone
from felix.git.runner import Git
from felix.home.workspace import TicketPlaces


def create_private_git(
    clone: Clone,
    places: TicketPlaces,
    *,
    branch: str,
    commit: str,
    identity: Mapping[str, str],
    checkout: Path,
) -> None:
    """Call this only before any command has run: afterwards, nothing in the directory can be trusted."""
    directory = places.private_git
    git = Git(places.worktree, env={"GIT_DIR": str(directory), "GIT_WORK_TREE": str(places.worktree)})
    object_format = "sha1" if len(commit) == 40 else "sha256"
    git.init(f"--initial-branch={branch}", f"--object-format={object_format}")
    (directory / "objects/info/alternates").write_text(f"{clone.path / '.git/objects'}\n")
    (directory / "info").mkdir()
    shutil.copy(places.excludes, directory / "info/exclude")
    if (clone.path / ".git/shallow").exists():
        shutil.copy(clone.path / ".git/shallow", directory)
    for name, value in {**identity, **_adopt_hooks(checkout, directory / "hooks")}.items():
        git("config", name, value)
    # Versions are often derived from tags.
    tags = clone.git("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags").splitlines()
    git("update-ref", "--stdin", stdin="".join(f"{line}\n" for line in [f"update HEAD {commit}", *tags]))
    git("read-tree", commit)
    places.private_git_pointer.write_text(f"gitdir: {directory}\n")


def _adopt_hooks(checkout: Path, hooks: Path) -> dict[str, str]:
    """The commit hooks of the user's checkout apply to Felix's commits too."""
    hooks.mkdir()
    git = Git(checkout)
    configured = git("config", "--local", "--get", "core.hooksPath", allowed=(0, 1))
    if configured and not Path(configured).expanduser().is_absolute():
        return {"core.hooksPath": configured}
    default = checkout / git("rev-parse", "--git-common-dir") / "hooks"
    source = Path(configured).expanduser() if configured else default
    for name in ("pre-commit", "prepare-commit-msg", "commit-msg"):
        if (source / name).is_file():
            shutil.copy(source / name, hooks / name)
    return {}


def hooks_directory(places: TicketPlaces) -> Path:
    configured = Git(places.private)(
        *("config", "--file", str(places.private_git / "config"), "--get", "core.hooksPath"), allowed=(0, 1)
    )
    return places.worktree / configured if configured else places.private_git / "hooks"
