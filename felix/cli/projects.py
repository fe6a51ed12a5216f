import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from felix.cli.describe import models_of
from felix.cli.output import call, fields, json_option, long_connection, plain, show, table
from felix.cli.project_options import checks_from, grants_from, policy_from, project_options

if TYPE_CHECKING:
    from felix.client.connection import Connection


@click.group()
def project() -> None:
    """Add and edit the repositories that tickets belong to."""


@project.command()
@click.argument("name")
@click.argument("source", metavar="URL_OR_PATH")
@click.option("--github", metavar="OWNER/REPO", help="Where pull requests open, if the URL does not tell.")
@click.option("--no-trial", is_flag=True, help="Do not try the setup and checks now.")
@project_options
def add(name: str, source: str, github: str | None, no_trial: bool, as_json: bool, **options: Any) -> None:
    """Clone a repository, then detect and try its setup and checks. A local checkout is never edited."""
    from felix.git.remotes import is_url

    # The process that owns the database may have another working directory.
    source = (
        source
        if is_url(source) or source.startswith("file://") or not source
        else str(Path(source).expanduser().absolute())
    )
    with long_connection() as connection:
        if sys.stderr.isatty():
            threading.Thread(target=_show_progress, args=(connection, name), daemon=True).start()
        added = connection.call(
            "add_project",
            name=name,
            source=source,
            github=github,
            branch=options["branch"],
            setup=options["setup"],
            dev=options["dev"],
            checks=checks_from(options, []) if options["test"] or options["check"] else None,
            grants=grants_from(options, {}),
            policy=policy_from(options),
        )
        if options["lint"] and not (options["test"] or options["check"]):
            added |= connection.call("edit_project", name=name, checks=checks_from(options, added["checks"]))
        added["trial"] = None if no_trial else connection.call("try_project", name=name)
    show(added, as_json, _describe)


@project.command()
@click.argument("name")
@click.option("--use-shared", is_flag=True, help="Let .felix/config.toml decide again whatever it sets.")
@project_options
def edit(name: str, use_shared: bool, as_json: bool, **options: Any) -> None:
    """Change a project. An option that is given replaces its earlier values."""
    current = call("show_project", name=name)
    edited = call(
        "edit_project",
        name=name,
        branch=options["branch"],
        setup=options["setup"],
        dev=options["dev"],
        checks=checks_from(options, current["checks"]),
        grants=grants_from(options, current["grants"]),
        use_shared=use_shared,
        policy=policy_from(options),
    )
    show(edited, as_json, _describe)


@project.command("try")
@click.argument("name")
@json_option
def try_project(name: str, as_json: bool) -> None:
    """Run the setup and checks in the sandbox. Exits 1 if a ticket would block."""
    with long_connection() as connection:
        trial = connection.call("try_project", name=name)
    show(trial, as_json, lambda _: plain(_describe_trial(trial)))
    sys.exit(trial["problem"] is not None)


@project.command()
@click.argument("name", required=False)
@json_option
def commands(name: str | None, as_json: bool) -> None:
    """Fetch, check and list the repository's own prompts and slash commands."""

    def as_text(found: list[dict[str, Any]]) -> str:
        rows = [
            (
                f"/{each['name']}",
                f"{each['mode']}s the stage" if each["is_stage"] else "slash command",
                each["description"],
            )
            for each in found
        ]
        return table(("NAME", "USE", "DESCRIPTION"), rows) if rows else "There are none in .felix/commands/."

    show(call("list_commands", name=name), as_json, as_text)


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


def _describe_trial(trial: dict[str, Any]) -> str:
    verdict = f"Tickets would block. {trial['problem']}" if trial["problem"] else "Ready for tickets."
    return "\n".join(
        [
            *(
                f"{check['label']}: {check['summary']}. {check['hint'] or ''}".strip()
                for check in trial["checks"]
            ),
            verdict,
        ]
    )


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
        checks="\n".join(
            f"{label}, for {' '.join(check['paths'])}" if check["paths"] else label
            for label, check in zip(_commands(project), project["checks"], strict=True)
        )
        or "none",
        grants="\n".join(
            name if value is True else f"{name}: {', '.join(map(str, value))}"
            for name, value in granted.items()
        ),
        policy=", ".join(
            f"{name} {value}" if value and value is not True else name if value else f"no {name}"
            for name, value in project["policy"].items()
            if name not in ("model", "stage_models")
        ).replace("_", "-"),
        models=models_of(project["policy"]),
        trial=project.get("trial") and _describe_trial(project["trial"]),
        note="\n".join(project.get("notes", [])),
    )


def _show_progress(connection: Connection, name: str) -> None:
    for batch in connection.changes():
        for change in batch:
            if change["type"] == "cloning" and change["project"] == name.strip():
                line = "" if change["percent"] == 100 else f"{change['phase']}: {change['percent']}%"
                click.echo(f"\r\x1b[K{line}", nl=False, err=True)
            elif change["type"] == "trial" and change["project"] == name.strip():
                click.echo(f"Trying: {plain(change['command'])}", err=True)
