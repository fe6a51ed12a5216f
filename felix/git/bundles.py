from pathlib import Path

from felix.domain.stops import StopSignal
from felix.git.clone import Clone
from felix.git.runner import Git

KEPT_REFS = ("refs/felix", "refs/heads/felix", "refs/remotes/origin", "refs/tags")


def write_bundle(clone: Path, bundle: Path, stop: StopSignal) -> None:
    Clone(clone, stop).git("bundle", "create", "-q", str(bundle), *(f"--glob={refs}" for refs in KEPT_REFS))


def read_bundle(bundle: Path, clone: Path, source: str, stop: StopSignal) -> None:
    """Makes the clone if it is gone."""
    if not clone.is_dir():
        clone.mkdir(parents=True)
        Git(clone).init()
        Git(clone)("remote", "add", "--", "origin", source)
    Clone(clone, stop).git("fetch", "-q", "--", str(bundle), *(f"+{refs}/*:{refs}/*" for refs in KEPT_REFS))


def large_files(clone: Path) -> Path:
    """Git LFS keeps its content beside the repository, where no bundle finds it."""
    return clone / ".git" / "lfs" / "objects"
