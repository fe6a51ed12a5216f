import os
from pathlib import Path
from typing import Any

from felix.domain.errors import FelixError
from felix.domain.projects import Check, GitHubSlug, Grants, Policy, Project, ProjectName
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
    policy: Policy | None = None,
    dev: str | None = None,
) -> dict[str, Any]:
    """Clone it, with progress on the feed. Setup and checks are detected unless they are given."""
    from felix.engine.cloning import clone_project, shared_config

    _refuse_taken(engine, name)
    grants = _usable(engine, grants or Grants(), str(Path(source.strip()).expanduser()))
    project = clone_project(
        engine, name, source, branch=branch or None, setup=setup, checks=checks, github=github
    )
    project.grants, project.policy, project.dev = grants, policy or Policy(), dev or ""
    project.own = [name for name, given in {"setup": setup, "checks": checks}.items() if given is not None]
    project.own += sorted(project.policy.model_fields_set)
    notes = []
    try:
        project = shared_config(engine, project).applied_to(project)
    except FelixError as error:
        notes.append(f"Tickets will block until this is mended: {error}")
    try:
        with engine.board.lock:
            _refuse_taken(engine, name)
            save_project(engine, project)
    except FelixError:
        remove_path(engine.home.workspace / project.directory)
        raise
    return project.model_dump() | {"notes": [*notes, *_notes(engine, project)]}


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
    policy: Policy | None = None,
    dev: str | None = None,
    use_shared: bool = False,
) -> Project:
    """A running ticket keeps the commands that it started with. Of `policy`, what is given changes.

    What is changed here wins over the repository's config.toml from then on, until `use_shared`.
    """
    if branch is not None and branch != engine.store.projects.get(name).branch:
        from felix.engine.cloning import require_branch

        require_branch(engine, engine.store.projects.get(name), branch)
    shared = None
    if use_shared:
        from felix.engine.cloning import fetch_repository_files

        shared = fetch_repository_files(engine, engine.store.projects.get(name)).config
    given = {
        "branch": branch,
        "setup": setup,
        "dev": dev,
        "checks": checks,
        "grants": grants and _usable(engine, grants, engine.store.projects.get(name).source),
    }
    with engine.board.lock:
        changes = {field: value for field, value in given.items() if value is not None}
        old = engine.store.projects.get(name)
        chosen = policy.model_dump(exclude_unset=True) if policy else {}
        project = old.model_copy(update=changes | {"policy": old.policy.model_copy(update=chosen)})
        before, after = (
            {**dict(each.policy), "setup": each.setup, "checks": each.checks} for each in (old, project)
        )
        project.own = (
            [] if use_shared else sorted({*old.own, *(key for key in after if after[key] != before[key])})
        )
        save_project(engine, project := shared.applied_to(project) if shared else project)
    engine.scheduler.reconsider()
    if chosen:
        engine.watcher.wake()
    return project


def list_commands(engine: Engine, name: str | None = None) -> list[dict[str, Any]]:
    """The repository's stage prompts and slash commands, fetched from its default branch."""
    from felix.engine.cloning import fetch_repository_files
    from felix.pipeline.repository_files import STAGES

    commands = fetch_repository_files(engine, engine.store.projects.get(name)).commands
    return [{"name": key, "is_stage": key in STAGES, **each.model_dump()} for key, each in commands.items()]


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
                f"{project.name} has {count(tickets, 'ticket')}, those off the board included, whose "
                "work its clone keeps, so it stays."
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
        if not path.is_absolute():
            raise FelixError(f"Cannot grant {given}: it must be an absolute path.")
        if not path.exists():
            raise FelixError(f"Cannot grant {given}: {path} does not exist.")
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


def save_project(engine: Engine, project: Project) -> None:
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
