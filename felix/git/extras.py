"""Submodules and Git LFS. Both are fetched by the clone, and only as the base branch describes them."""

import shutil
from pathlib import Path

from felix.git.clone import Clone, Upstream
from felix.git.runner import Git
from felix.home.workspace import remove_path


def copy_submodules(clone: Clone, upstream: Upstream, commit: str, worktree: Path) -> list[str]:
    """The worktree gets their files with no repository behind them. Returns their paths."""
    if not clone.resolve(f"{commit}:.gitmodules"):
        return []
    entries = (line.split("\t", 1) for line in clone.git.paths("ls-tree", "-r", commit))
    paths = [path for details, path in entries if details.startswith("160000")]
    # A repository on this machine may name others on it. One from elsewhere may not.
    settings = {
        "remote.origin.url": upstream.url,
        "protocol.file.allow": "always" if Path(upstream.url).is_absolute() else "never",
    }
    git = Git(clone.path, {**upstream.credentials, **settings}, stop=clone.git.stop)
    with clone.exclusive():
        git("checkout", "-q", "--detach", commit)
        git("submodule", "-q", "sync", "--recursive")
        git("submodule", "-q", "update", "--init", "--checkout", "--recursive")
        for path in paths:
            target = worktree / path
            if target.parent.resolve() == target.parent:
                remove_path(target)
                shutil.copytree(
                    clone.path / path, target, symlinks=True, ignore=shutil.ignore_patterns(".git")
                )
    return paths


def uses_lfs(clone: Clone, commit: str) -> bool:
    return bool(
        clone.git(
            "grep", "-l", "filter=lfs", commit, "--", ".gitattributes", "*/.gitattributes", allowed=(0, 1)
        )
    )


def fetch_large_files(clone: Clone, upstream: Upstream, commit: str) -> None:
    _lfs(clone, upstream)("lfs", "fetch", "felix", commit)


def push_large_files(clone: Clone, upstream: Upstream, commit: str) -> None:
    """git-lfs uploads from a hook, and Felix's git runs none."""
    _lfs(clone, upstream)("lfs", "push", "felix", commit)


def _lfs(clone: Clone, upstream: Upstream) -> Git:
    url = Path(upstream.url).as_uri() if Path(upstream.url).is_absolute() else upstream.url
    return clone.git.with_settings(
        {**upstream.credentials, "remote.felix.url": url, "lfs.locksverify": "false"}
    )
