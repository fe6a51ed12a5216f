import os
from pathlib import Path
from typing import Any

from felix.domain.errors import FelixError
from felix.domain.projects import Check, GitHubSlug, Grants, Project, ProjectName
from felix.domain.review import ReviewPolicy
from felix.domain.text import count
from felix.engine.engine import Engine
from felix.home.workspace import remove_path


def add_project(
    engine: Engine,
    name: ProjectName,
    source: str,
    branch: str | None = None,
    setup: str | None = None,
    checks: list[Check] | None = None,
    github: GitHubSlug | None = None,
    grants: Grants | None = None,
    policy: ReviewPolicy | None = None,
) -> dict[str, Any]:
    """Clone it, with progress on the feed. Setup and checks are detected unless they are given."""
    from felix.engine.cloning import clone_project

    _refuse_taken(engine, name)
    grants = _usable(engine, grants or Grants(), str(Path(source.strip()).expanduser()))
    project = clone_project(
        engine, name, source, branch=branch or None, setup=setup, checks=checks, github=github
    )
    project.grants, project.policy = grants, policy or ReviewPolicy()
    try:
        with engine.board.lock:
            _refuse_taken(engine, name)
            _save(engine, project)
    except FelixError:
        remove_path(engine.home.workspace / project.directory)
        raise
    return project.model_dump() | {"notes": _notes(engine, project)}


def try_project(engine: Engine, name: str) -> dict[str, Any]:
    """Run its setup and checks in the sandbox. `problem` says what would block a ticket."""
    from felix.engine.trial import run_trial

    return run_trial(engine, engine.store.projects.get(name))


def edit_project(
    engine: Engine,
    name: str,
    branch: str | None = None,
    setup: str | None = None,
    checks: list[Check] | None = None,
    grants: Grants | None = None,
    policy: ReviewPolicy | None = None,
) -> Project:
    """A running ticket keeps the commands that it started with. Of `policy`, what is given changes."""
    if branch is not None and branch != engine.store.projects.get(name).branch:
        from felix.engine.cloning import require_branch

        require_branch(engine, engine.store.projects.get(name), branch)
    given = {
        "branch": branch,
        "setup": setup,
        "checks": checks,
        "grants": grants and _usable(engine, grants, engine.store.projects.get(name).source),
    }
    with engine.board.lock:
        changes = {field: value for field, value in given.items() if value is not None}
        project = engine.store.projects.get(name).model_copy(update=changes)
        if policy:
            project.policy = project.policy.model_copy(update=policy.model_dump(exclude_unset=True))
            engine.watcher.wake()
        _save(engine, project)
    return project


def list_projects(engine: Engine) -> list[Project]:
    return engine.store.projects.all()


def show_project(engine: Engine, name: str) -> Project:
    return engine.store.projects.get(name)


def remove_project(engine: Engine, name: str) -> Project:
    """Only a project without tickets: its clone holds their saved work."""
    with engine.board.lock:
        project = engine.store.projects.get(name)
        if tickets := engine.store.tickets.count_in(project.name):
            raise FelixError(
                f"{project.name} has {count(tickets, 'ticket')}, whose work its clone keeps, so it stays."
            )
        engine.store.lessons.remove([lesson.id for lesson in engine.store.lessons.of(project.name)])
        engine.store.projects.remove(project.name)
        _publish(engine)
    remove_path(engine.home.workspace / project.directory)
    return project


def _refuse_taken(engine: Engine, name: str) -> None:
    if engine.store.projects.find(name):
        raise FelixError(f"There is already a project named {name!r}.")


def _usable(engine: Engine, grants: Grants, checkout: str) -> Grants:
    """A file to copy may be named from a local project's checkout."""

    def usable(given: str, root: str = "") -> str:
        path = Path(root, Path(given).expanduser())
        if not path.is_absolute() or not path.exists():
            raise FelixError(f"Cannot grant {given}: it must be the absolute path of something that exists.")
        if path.resolve().is_relative_to(engine.home.data):
            raise FelixError(f"Cannot grant {given}: it is part of Felix's own data.")
        return os.path.normpath(path)

    paths = {
        "read": [usable(path) for path in grants.read],
        "sockets": [usable(path) for path in grants.sockets],
        "copies": [usable(path, checkout) for path in grants.copies],
    }
    if directories := [path for path in paths["copies"] if not Path(path).is_file()]:
        raise FelixError(f"Cannot copy {directories[0]}: it is not a file. Grant a directory with --read.")
    return grants.model_copy(update=paths)


def _notes(engine: Engine, project: Project) -> list[str]:
    notes = []
    if not project.checks:
        notes.append("No tests were found. Without a check, changes are marked as not proven by tests.")
    if project.github and not engine.keys.get("github"):
        notes.append(f"Add a GitHub token, so that Felix can open pull requests on {project.github}.")
    if not project.github:
        notes.append(f"It is not on GitHub, so finished branches are pushed to {project.source}.")
    return notes


def _save(engine: Engine, project: Project) -> None:
    if engine.redact.finds(project.model_dump_json()):
        raise FelixError(
            "A command holds a key, which would be stored. Grant it as an environment variable instead."
        )
    engine.store.projects.save(project)
    _publish(engine)


def _publish(engine: Engine) -> None:
    engine.feed.publish(
        "projects", projects=[each.model_dump(mode="json") for each in engine.store.projects.all()]
    )
