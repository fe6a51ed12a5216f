"""Turn a URL or a path into a project with a clone."""

from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.projects import Check, Project
from felix.git.clone import Clone, Upstream
from felix.git.names import directory_name
from felix.git.remotes import token_settings
from felix.git.runner import GitError, require_recent_git
from felix.git.sources import resolve_source
from felix.github.address import web_host
from felix.home.workspace import ProjectPlaces, remove_path
from felix.pipeline.remote import explain, upstream_of
from felix.pipeline.repository_files import RepositoryFiles, SharedConfig, read_repository_files
from felix.proof.detect.repository import detect

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def clone_project(
    engine: Engine,
    name: str,
    location: str,
    *,
    branch: str | None,
    setup: str | None,
    checks: list[Check] | None,
    github: str | None,
) -> Project:
    require_recent_git()
    source = resolve_source(location, web_host())
    token, slug = engine.keys.get("github"), github or source.github
    places = _reserve_directory(engine, source.name)
    try:
        upstream = Upstream(source.location, token_settings(source.location, token, web_host()))
        try:
            clone = Clone.create(
                upstream,
                places.clone,
                engine.closing,
                lambda phase, percent: engine.feed.publish(
                    "cloning", project=name, phase=phase, percent=percent
                ),
            )
        except GitError as error:
            raise FelixError(f"Could not clone {source.location}: {explain(error)}") from error
        if token and slug:
            from felix.github.access import where_to_push

            where_to_push(token, slug)
        branch = clone.choose_branch(branch or source.branch)
        tip = clone.remote_branches()[branch]
        detected = detect(clone.files(tip), lambda path: clone.read(tip, path), guess_checks=checks is None)
    except BaseException:
        remove_path(places.root)
        raise
    return Project(
        name=name,
        source=source.location,
        local=source.local,
        remote=source.remote,
        github=slug,
        directory=places.root.name,
        branch=branch,
        setup=" && ".join(detected.setup) if setup is None else setup,
        checks=detected.checks if checks is None else checks,
    )


def clone_of(engine: Engine, project: Project) -> Clone:
    return Clone(ProjectPlaces.of(engine.home, project).clone, engine.closing)


def require_branch(engine: Engine, project: Project, branch: str) -> str:
    """Fetch it, and return its tip."""
    clone = clone_of(engine, project)
    try:
        clone.git("check-ref-format", f"refs/heads/{branch}")
        return clone.fetch(upstream_of(project, engine.keys.get("github")), branch)[branch]
    except GitError as error:
        raise FelixError(f"Could not fetch a branch named {branch!r}: {explain(error)}") from error


def shared_config(engine: Engine, project: Project) -> SharedConfig:
    return read_repository_files(clone_of(engine, project), project.branch).config


def fetch_repository_files(engine: Engine, project: Project) -> RepositoryFiles:
    require_branch(engine, project, project.branch)
    return read_repository_files(clone_of(engine, project), project.branch)


def remote_branch_names(engine: Engine, project: Project) -> list[str]:
    upstream = upstream_of(project, engine.keys.get("github"))
    git = clone_of(engine, project).git.with_settings(upstream.credentials)
    names = (
        line.partition("\trefs/heads/")[2]
        for line in git("ls-remote", "--heads", "--", upstream.url).splitlines()
    )
    return [name for name in names if not name.startswith("felix/")]


def _reserve_directory(engine: Engine, repository: str) -> ProjectPlaces:
    workspace = engine.home.workspace
    with engine.board.lock:
        workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        taken = {path.name.lower() for path in workspace.iterdir()}
        taken |= {project.directory for project in engine.store.projects.all()}
        root = workspace / directory_name(repository, taken)
        root.mkdir()
    return ProjectPlaces(root)
