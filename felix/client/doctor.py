"""Check what Felix depends on. Each finding stands alone, so a broken database hides no other."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from felix.client.connection import Connection
from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.domain.settings import Settings
from felix.domain.text import count, some
from felix.home.keys import Keys
from felix.home.paths import Home
from felix.home.spare import with_room

LEAST_FREE_BYTES = 2 * 1024**3
PRIVATE_FILES = ("keys.json", "people.json", "access-key", "felix.duckdb")


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    remedy: str | None


def examine(home: Home) -> Iterator[Finding]:
    probes: list[tuple[str, Callable[[Home], str], str]] = [
        ("git", _git, "Install git 2.38 or later."),
        (
            "sandbox",
            _sandbox,
            "See docs/safety.md, or choose to do without: felix settings --allow-unsandboxed",
        ),
        ("GitHub token", _github, "felix keys set github"),
        ("permissions", _permissions, f"chmod -R u+rwX,go-rwx {home.data}; chmod u+rwx {home.workspace}"),
        ("disk", _disk, "Free some space. Moving tickets to Done removes their worktrees."),
        (
            "database",
            _database,
            f"Upgrade Felix; or move {home.data / 'felix.duckdb'}* aside and run: felix restore FILE",
        ),
        ("ops", _ops, "Free some space, or name a directory that has some in FELIX_SPARE_DIRS."),
        ("skills", _skills, "See `felix skills list`."),
        ("grants", _grants, "Put it back, or change the grant with: felix project edit NAME"),
    ]
    for name, probe, remedy in probes:
        try:
            yield Finding(name, True, probe(home), None)
        except (FelixError, OSError) as error:
            yield Finding(name, False, str(error), remedy)
    yield from _runtimes(home)


def _git(_: Home) -> str:
    if not shutil.which("git"):
        raise FelixError("git is not on PATH.")
    from felix.git.runner import require_recent_git

    return f"version {require_recent_git()}"


def _sandbox(_: Home) -> str:
    from felix.sandbox.sandbox import sandbox_problem

    if problem := sandbox_problem():
        raise FelixError(problem)
    return "works"


def _runtimes(home: Home) -> Iterator[Finding]:
    """Only one that is chosen somewhere has to be ready."""
    from felix.agents.readiness import chosen_models, survey

    settings = Settings()
    with suppress(FelixError):  # The database has a finding of its own.
        settings = Settings(**Connection(home).call("status")["settings"])
    projects = [Project(**each) for each in _projects(home)]
    for each in survey(home, Keys(home), settings, chosen_models(settings, projects)):
        name = f"runtime {each.name}"
        if each.problem and each.is_chosen:
            remedy = (
                "felix keys set anthropic" if each.name == "claude" else "Mend that, or choose another model."
            )
            yield Finding(name, False, each.problem, remedy)
        elif each.problem:
            yield Finding(name, True, f"not in use. {each.problem}", None)
        else:
            fit = some([offer.model for offer in each.models if not offer.problem], 4)
            unfit = (offer.problem for offer in each.models if offer.problem)
            yield Finding(name, True, " ".join([f"ready, with {fit}." if fit else "ready.", *unfit]), None)


def _github(home: Home) -> str:
    from felix.github.access import check_token, where_to_push

    hosted = [project for project in _projects(home) if project["github"]]
    if not (token := Keys(home).get("github")):
        if needy := [project["name"] for project in hosted if not project["local"]]:
            raise FelixError(f"There is none, and these projects need one: {', '.join(needy)}.")
        return "none, and no project needs one"
    login = check_token(token)
    targets = [where_to_push(token, project["github"]) or project["github"] for project in hosted]
    return f"belongs to {login}" + (f", and can push to {', '.join(targets)}" if targets else "")


def _permissions(home: Home) -> str:
    for path in (home.file(name) for name in PRIVATE_FILES):
        if path.exists() and path.stat().st_mode & 0o077:
            raise FelixError(f"Other users can open {path}.")
    for directory in map(_nearest, (home.data, home.workspace)):
        if not os.access(directory, os.W_OK | os.X_OK):
            raise FelixError(f"{directory} is not writable.")
    return "keys and database are yours alone"


def _disk(home: Home) -> str:
    free, directory = min(
        (shutil.disk_usage(each).free, each) for each in map(_nearest, (home.data, home.workspace))
    )
    if free < LEAST_FREE_BYTES:
        raise FelixError(f"Only {free / 1e9:.1f} GB is free at {directory}.")
    return f"{free / 1e9:.0f} GB free"


def _database(home: Home) -> str:
    return f"opens, with {count(len(Connection(home).call('list_tickets')), 'ticket')}"


def _ops(home: Home) -> str:
    volumes = {root.stat().st_dev for root in with_room(home)}
    if not volumes:
        raise FelixError("No disk has room for a repair's record and ledger.")
    missing = [name for name in ("curl", "lsof") if not shutil.which(name)]
    spare = (
        "a second volume has room too"
        if len(volumes) > 1
        else "with no second volume, freeing space cannot be undone"
    )
    return (
        f"has room for its ledger; {spare}"
        + f"; diagnosis would go better with {' and '.join(missing)}" * bool(missing)
    )


def _skills(home: Home) -> str:
    from felix.knowledge.skills.library import Library

    every, usable, (_, caveat) = (library := Library(home)).all(), library.usable(), library.retrieve("disk")
    return (
        f"{len(usable)} in use, {len(every) - len(usable)} quarantined. "
        f"{caveat or 'Found by meaning and by keywords.'}"
    )


def _grants(home: Home) -> str:
    for project in _projects(home):
        for path in (path for kind in ("read", "copies", "sockets") for path in project["grants"][kind]):
            if not Path(path).exists():
                raise FelixError(f"{project['name']} is granted {path}, which is missing.")
    return "every granted path exists"


def _projects(home: Home) -> list[dict[str, Any]]:
    try:
        return list(Connection(home).call("list_projects"))
    except FelixError:
        return []  # The database has a finding of its own.


def _nearest(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())
