"""The options that `project add` and `project edit` share, and their meaning."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from felix.cli.model_options import stage_models_option
from felix.cli.output import json_option


def project_options[Command: Callable[..., Any]](command: Command) -> Command:
    options = (
        click.option("--branch", help="The branch that tickets start from. Default: the repository's own."),
        click.option("--setup", metavar="CMD", help="Prepares each worktree, with the network. '' for none."),
        click.option(
            "--test", multiple=True, metavar="CMD", help="A test command; repeat for more. '' for none."
        ),
        click.option("--dev", metavar="CMD", help="Its dev server, which is given $PORT. '' to detect it."),
        click.option("--lint", multiple=True, metavar="CMD", help="A lint or type check; repeat for more."),
        click.option(
            "--read",
            multiple=True,
            metavar="PATH",
            help="Let commands read this path. One under your home also shows under the sandbox's.",
        ),
        click.option(
            "--env",
            multiple=True,
            metavar="NAME",
            help="Pass this variable of Felix's own environment to commands.",
        ),
        click.option(
            "--check", multiple=True, metavar="JSON", help='A check in full: {"command": …, "dir": …}.'
        ),
        click.option(
            "--copy",
            "copies",
            multiple=True,
            metavar="FILE",
            help="Copy this file, such as .env, to the same place in each worktree. It is never committed.",
        ),
        click.option(
            "--allow-port",
            "ports",
            multiple=True,
            metavar="N",
            help="Let commands reach this TCP port of localhost, from 1024 up.",
        ),
        click.option(
            "--allow-socket",
            "sockets",
            multiple=True,
            metavar="PATH",
            help="Let commands reach this Unix socket.",
        ),
        click.option(
            "--serial-tests/--no-serial-tests",
            default=None,
            help="Run one ticket's commands at a time, as when they share a database.",
        ),
        click.option(
            "--network/--no-network",
            default=None,
            help="Give every command the network, the host's loopback included.",
        ),
        click.option("--spec/--no-spec", default=None, help="Tickets get a spec, unless they say otherwise."),
        click.option("--plan/--no-plan", default=None, help="Tickets get a plan, unless they say otherwise."),
        click.option("--autopilot/--no-autopilot", default=None, help="Gates pass without asking."),
        click.option(
            "--most-open",
            type=click.IntRange(0),
            metavar="N",
            help="Pull requests before new work waits. 0 for any number.",
        ),
        click.option(
            "--open-pulls",
            type=click.Choice(["auto", "draft", "click"]),
            help="Pull requests open by themselves, as drafts, or on a click. Default: auto.",
        ),
        click.option("--fix-ci/--no-fix-ci", default=None, help="Try to fix failed CI, twice. Default: on."),
        click.option(
            "--resolve-conflicts/--no-resolve-conflicts",
            default=None,
            help="Resolve conflicts when the base moves. Default: on.",
        ),
        click.option(
            "--revise-on-review/--no-revise-on-review",
            default=None,
            help="Revise when someone with write access submits a review. Default: off.",
        ),
        click.option(
            "--ticket-on-failure/--no-ticket-on-failure",
            default=None,
            help="Write a ticket when CI fails on its branch. Default: off.",
        ),
        click.option("--model", help="MODEL or RUNTIME:MODEL, for its tickets. '' for the board's."),
        stage_models_option,
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def checks_from(options: dict[str, Any], current: list[dict[str, Any]]) -> list[dict[str, Any]]:
    try:
        checks = [json.loads(check) for check in options["check"]]
    except ValueError as error:
        raise click.BadParameter(f"not JSON: {error}", param_hint="--check") from error
    for role, given in (("tests", options["test"]), ("lint", options["lint"])):
        checks += [{"command": command, "role": role} for command in given if command.strip()]
        checks += [check for check in current if check["role"] == role and not given and not options["check"]]
    return checks


def policy_from(options: dict[str, Any]) -> dict[str, Any]:
    from felix.domain.projects import Policy

    given = {name: options[name] for name in Policy.model_fields if options[name] is not None}
    return given | {name: None for name in ("most_open", "model") if given.get(name) in (0, "")}


def grants_from(options: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    def located(name: str, value: str) -> str:
        path = Path(value).expanduser()
        # A file to copy that is not here may be in the project's checkout.
        is_path = name in ("read", "sockets") or (name == "copies" and path.exists())
        return str(path.absolute()) if is_path else value

    lists = {
        name: [located(name, value) for value in options[name] if value]
        for name in ("read", "env", "copies", "ports", "sockets")
        if options[name]
    }
    return (
        current
        | lists
        | {name: options[name] for name in ("network", "serial_tests") if options[name] is not None}
    )
