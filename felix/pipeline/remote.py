"""Where a project's branches come from and go to."""

import re
from pathlib import Path

from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.git.clone import Clone, Upstream
from felix.git.remotes import token_settings
from felix.github.address import web_host
from felix.github.session import Pull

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
