"""Work out what a user means by "this repository"."""

from dataclasses import dataclass
from pathlib import Path

from felix.domain.errors import FelixError
from felix.git.remotes import is_url, parse_remote
from felix.git.runner import Git, GitError


@dataclass(frozen=True)
class Source:
    location: str  # What is cloned.
    remote: str  # What pull requests' branches are pushed to.
    name: str
    local: bool
    github: str | None = None
    branch: str | None = None


def resolve_source(text: str, github_host: str) -> Source:
    text = text.strip()
    if not text:
        raise FelixError("A project needs a GitHub URL or the path of a local repository.")
    if not is_url(text):
        return _local(Path(text.removeprefix("file://")).expanduser().resolve(), github_host)
    remote = parse_remote(text, github_host)
    if remote.had_password:
        raise FelixError("Take the user name and password out of the URL. A GitHub token goes in Settings.")
    return Source(
        remote.url, remote.url, remote.name, local=False, github=remote.github, branch=remote.branch
    )


def _local(path: Path, github_host: str) -> Source:
    if not path.is_dir():
        raise FelixError(f"There is no directory at {path}. Give a GitHub URL or a local repository's path.")
    git = Git(path)
    try:
        bare = git("rev-parse", "--is-bare-repository") == "true"
        root = Path(git("rev-parse", "--absolute-git-dir" if bare else "--show-toplevel"))
    except GitError as error:
        raise FelixError(f"{path} is not a git repository that Felix can read: {error}") from error
    for name in sorted(git("remote").split(), key=lambda name: name != "origin"):
        url = git.config(f"remote.{name}.url")
        if is_url(url) and (remote := parse_remote(url, github_host)).github:
            return Source(str(root), remote.url, remote.name, True, remote.github, _default_branch(git, name))
    return Source(str(root), str(root), root.name.removesuffix(".git"), True, None, _default_branch(git))


def _default_branch(git: Git, remote: str = "origin") -> str | None:
    """A checkout's HEAD is whatever its owner is working on, so it is the last resort."""
    head = git("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD", allowed=(0, 1))
    branches = git("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split()
    current = git("branch", "--show-current")
    usual = ["main", "master", "trunk"]
    candidates = [head.removeprefix(f"refs/remotes/{remote}/"), *([current] if current in usual else usual)]
    return next((name for name in candidates if name in branches), None)
