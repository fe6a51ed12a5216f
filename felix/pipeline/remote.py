"""Where a project's branches come from and go to."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.domain.stops import Blocked, BlockKind, Paused
from felix.git.clone import Clone, Upstream
from felix.git.remotes import token_settings
from felix.git.runner import GitError
from felix.github.address import web_host
from felix.github.session import GitHubUnavailable, Pull

NO_CREDENTIALS = re.compile(r"could not read Username|Authentication failed|unable to get password")


def github_of(project: Project, token: str | None) -> str | None:
    """Where pull requests open. With no token, a local project's branches go back to its checkout."""
    can_do_without = project.local and project.remote != project.source
    return None if can_do_without and not token else project.github


def upstream_of(project: Project, token: str | None) -> Upstream:
    url = project.remote if github_of(project, token) else project.source
    return Upstream(url, token_settings(url, token, web_host()))


def fork_of(project: Project, token: str | None, fork: str | None) -> Upstream | None:
    """The fork's address is the project's, with another owner. With --github, it may be the fork already."""
    if not fork or not project.github:
        return None
    url = re.sub(rf"{re.escape(project.github)}(?=(\.git)?$)", fork, project.remote)
    return Upstream(url, token_settings(url, token, web_host()))


def checkout_of(project: Project, clone: Clone) -> Path:
    """The repository whose identity and hooks apply: the user's own, if there is one."""
    source = Path(project.source)
    return source if project.local and source.is_dir() else clone.path


def pull_of(project: Project, token: str | None, url: str | None) -> Pull:
    assert project.github and url, "only for a ticket that has a pull request"
    if not token:
        raise FelixError(f"The pull request on {project.github} needs a GitHub token. Add one in Settings.")
    return Pull.at(token, project.github, url)


def explain(error: FelixError) -> str:
    if NO_CREDENTIALS.search(str(error)):
        return "it asks for a login. The URL is wrong, or the GitHub token is missing or has no access to it."
    return str(error)


OUTAGE = re.compile(
    r"Could not resolve host|Failed to connect|Connection (timed out|refused|reset)|Operation too slow"
    r"|returned error: (5\d\d|429)|HTTP (5\d\d|429)|Empty reply from server|Network is unreachable"
)


@contextmanager
def reaching_remote(doing: str, kind: BlockKind = BlockKind.PUBLISH) -> Iterator[None]:
    """An outage pauses the run, and a refusal blocks it."""
    # Finished work waits for as long as it takes. Before any, the address may simply be wrong.
    patience = 4 if kind is BlockKind.SETUP else None
    try:
        yield
    except GitHubUnavailable as error:
        raise Paused(str(error), error.seconds, whole_queue=False, patience=patience) from error
    except GitError as error:
        if OUTAGE.search(str(error)):
            raise Paused(f"Could not {doing}: {error}", whole_queue=False, patience=patience) from error
        raise Blocked(kind, f"Could not {doing}: {explain(error)}") from error
    except FelixError as error:
        raise Blocked(kind, str(error)) from error
