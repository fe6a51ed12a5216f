import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from felix.cli.output import call, fields, json_option, plain, show, table

if TYPE_CHECKING:
    from felix.client.connection import Connection

Command = TypeVar("Command", bound=Callable[..., Any])


def project_options(command: Command) -> Command:
    options = (
        click.option("--branch", help="The branch that tickets start from. Default: the repository's own."),
        click.option("--setup", metavar="CMD", help="Prepares each worktree, with the network. '' for none."),
        click.option(
            "--test", multiple=True, metavar="CMD", help="A test command; repeat for more. '' for none."
        ),
        click.option("--lint", multiple=True, metavar="CMD", help="A lint or type check; repeat for more."),
        click.option("--read", multiple=True, metavar="PATH", help="Let commands read this path."),
        click.option(
            "--env", multiple=True, metavar="NAME", help="Pass this environment variable to commands."
        ),
        click.option("--network/--no-network", default=None, help="Give every command the network."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group()
def project() -> None:
    """Add and edit the repositories that tickets belong to."""


@project.command()
@click.argument("name")
@click.argument("source", metavar="URL_OR_PATH")
@click.option("--github", metavar="OWNER/REPO", help="Where pull requests open, if the URL does not tell.")
@project_options
def add(name: str, source: str, github: str | None, as_json: bool, **options: Any) -> None:
    """Clone a repository, and detect its setup and checks. A local checkout is never edited."""
    from felix.client.connection import Connection, Role
    from felix.git.remotes import is_url
    from felix.home.paths import Home

    # The process that owns the database may have another working directory.
    source = (
        source
        if is_url(source) or source.startswith("file://") or not source
        else str(Path(source).expanduser().absolute())
    )
    with Connection(Home.locate(), Role.HOST) as connection:
        if sys.stderr.isatty():
            threading.Thread(target=_show_progress, args=(connection, name), daemon=True).start()
        added = connection.call(
            "add_project",
            name=name,
            source=source,
            github=github,
            branch=options["branch"],
            setup=options["setup"],
            checks=_checks(options, []) if options["test"] else None,
            grants=_grants(options, {}),
        )
        if options["lint"] and not options["test"]:
            added |= connection.call("edit_project", name=name, checks=_checks(options, added["checks"]))
    show(added, as_json, _describe)


@project.command()
@click.argument("name")
@project_options
def edit(name: str, as_json: bool, **options: Any) -> None:
    """Change a project. An option that is given replaces its earlier values."""
    current = call("edit_project", name=name)
    edited = call(
        "edit_project",
        name=name,
        branch=options["branch"],
        setup=options["setup"],
        checks=_checks(options, current["checks"]),
        grants=_grants(options, current["grants"]),
    )
    show(edited, as_json, _describe)


@project.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""

    def as_text(projects: list[dict[str, Any]]) -> str:
        rows = [
            (each["name"], each["branch"], each["source"], "; ".join(_commands(each))) for each in projects
        ]
        return table(("NAME", "BRANCH", "SOURCE", "CHECKS"), rows) if rows else "There are no projects yet."

    show(call("list_projects"), as_json, as_text)


@project.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove a project that has no tickets, and Felix's clone of it."""
    show(call("remove_project", name=name), as_json, lambda removed: f"Removed {plain(removed['name'])}.")


def _checks(options: dict[str, Any], current: list[dict[str, Any]]) -> list[dict[str, Any]]:
    checks = []
    for role, given in (("tests", options["test"]), ("lint", options["lint"])):
        kept = [check for check in current if check["role"] == role]
        checks += (
            [{"command": command, "role": role} for command in given if command.strip()] if given else kept
        )
    return checks


def _grants(options: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    grants = dict(current)
    if options["read"]:
        grants["read"] = [str(Path(path).expanduser().absolute()) for path in options["read"] if path]
    if options["env"]:
        grants["env"] = [name for name in options["env"] if name]
    if options["network"] is not None:
        grants["network"] = options["network"]
    return grants


def _commands(project: dict[str, Any]) -> list[str]:
    return [
        each["command"] + (f" (in {each['dir']})" if each["dir"] != "." else "") for each in project["checks"]
    ]


def _describe(project: dict[str, Any]) -> str:
    granted = {name.replace("_", "-"): value for name, value in project["grants"].items() if value}
    return fields(
        project=project["name"],
        source=project["source"],
        pull_requests=project["github"],
        branch=project["branch"],
        setup=project["setup"] or "none",
        checks="\n".join(_commands(project)) or "none",
        grants="\n".join(
            name if value is True else f"{name}: {', '.join(map(str, value))}"
            for name, value in granted.items()
        ),
        note="\n".join(project.get("notes", [])),
    )


def _show_progress(connection: "Connection", name: str) -> None:
    for batch in connection.changes():
        for change in batch:
            if change["type"] == "cloning" and change["project"] == name.strip():
                line = "" if change["percent"] == 100 else f"{change['phase']}: {change['percent']}%"
                click.echo(f"\r\x1b[K{line}", nl=False, err=True)
