"""Move the base branch of a repository that has no pull requests, which may be someone's checkout."""

from contextlib import suppress
from pathlib import Path

from felix.domain.errors import FelixError
from felix.domain.text import some
from felix.git.clone import Clone, Upstream
from felix.git.runner import Git, GitError

LANDING_REF = "refs/felix/landing"
UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def land(clone: Clone, upstream: Upstream, commit: str, branch: str) -> None:
    """A fast-forward, or nothing."""
    checkout = _where_checked_out(upstream.url, branch)
    if checkout is None:
        clone.push(upstream, commit, branch)
        return
    git = Git(checkout, env={"GIT_OPTIONAL_LOCKS": "0"})
    edited = [
        entry[3:] for entry in git.paths("status", "--porcelain", "--untracked-files=no", "--no-renames")
    ]
    is_busy = any(git("rev-parse", "-q", "--verify", name, allowed=(0, 1)) for name in UNFINISHED)
    if edited or is_busy:
        what = f"uncommitted work in {some(edited)}" if edited else "a merge or cherry-pick under way"
        raise FelixError(
            f"{checkout} is on {branch} and has {what}, so nothing was merged. "
            "Commit or stash it, or switch to another branch, and merge again."
        )
    with clone.exclusive():
        clone.set_ref(LANDING_REF, commit)
        git("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--", str(clone.path), LANDING_REF)
    # This refuses to overwrite any file that git does not track.
    git("merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)


def remove_branch(clone: Clone, upstream: Upstream, branch: str, commit: str) -> None:
    """Only if it is still at that commit, and nobody has it checked out."""
    lease = f"--force-with-lease=refs/heads/{branch}:{commit}"
    with suppress(GitError):
        if _where_checked_out(upstream.url, branch) is None:
            git = clone.git.with_settings(upstream.credentials)
            git("push", "-q", lease, "--", upstream.url, f":refs/heads/{branch}")


def _where_checked_out(location: str, branch: str) -> Path | None:
    if not Path(location).is_dir():
        return None
    path = None
    for line in Git(Path(location))("worktree", "list", "--porcelain", "-z").split("\0"):
        path = Path(line.removeprefix("worktree ")) if line.startswith("worktree ") else path
        if line == f"branch refs/heads/{branch}":
            return path
    return None
