"""People's tokens, and the doors for scripts and other agents."""

import json
import sys
import time
from typing import Any

import click

from felix.cli.output import call, json_option, plain, show, table
from felix.domain.people import Role

ROLE = click.Choice([role.value for role in Role], case_sensitive=False)


@click.group()
def people() -> None:
    """Who may use this board, and in which role."""


@people.command()
@click.argument("name")
@click.option("--role", type=ROLE, default="member", show_default=True, help="What they may do.")
@json_option
def add(name: str, role: str, as_json: bool) -> None:
    """Make a person's token. It is shown only now."""
    added = call("add_person", name=name, role=role)
    lines = (
        f"{plain(added['name'])} has the role {role}. This is shown only once:",
        f"Token: {added['token']}",
    )
    show(
        added,
        as_json,
        lambda _: "\n".join(
            [
                *lines,
                f"Link:  {added['link']}"
                if added["link"]
                else "They paste it into the locked page. With `felix settings --url`, you get a link too.",
            ]
        ),
    )


@people.command("list")
@json_option
def list_people(as_json: bool) -> None:
    """List everyone who has a token."""

    def as_text(found: list[dict[str, Any]]) -> str:
        rows = [
            (each["name"], each["role"], time.strftime("%F", time.localtime(each["added_at"])))
            for each in found
        ]
        return table(("NAME", "ROLE", "ADDED"), rows) if rows else "Only the owner's key opens this board."

    show(call("list_people"), as_json, as_text)


@people.command("role")
@click.argument("name")
@click.argument("role", type=ROLE)
@json_option
def set_role(name: str, role: str, as_json: bool) -> None:
    """Change a person's role."""
    show(call("set_role", name=name, role=role), as_json, _describe)


@people.command()
@click.argument("name")
@json_option
def revoke(name: str, as_json: bool) -> None:
    """End a person's token at once."""
    show(
        call("revoke_person", name=name), as_json, lambda person: f"Revoked {plain(person['name'])}'s token."
    )


@people.command()
@json_option
def me(as_json: bool) -> None:
    """Show whom the board takes you for."""
    show(call("show_me"), as_json, _describe)


@click.command("call")
@click.argument("command")
@click.argument("arguments", default="{}")
@json_option
def call_command(command: str, arguments: str, as_json: bool) -> None:
    """Run any COMMAND of the HTTP API, and print its JSON. ARGUMENTS is a JSON object, or - to read one."""
    try:
        given = json.loads(sys.stdin.read() if arguments == "-" else arguments)
    except ValueError as error:
        raise click.UsageError(f"ARGUMENTS is not valid JSON: {error}.") from error
    if not isinstance(given, dict):
        raise click.UsageError('ARGUMENTS must be a JSON object, such as {"id": 7}.')
    show(call(command, **given), as_json, lambda result: json.dumps(result, indent=2))


@click.command()
def mcp() -> None:
    """Serve the board to another agent, by the Model Context Protocol over standard input and output."""
    from felix.mcp.server import serve

    serve()


def _describe(person: dict[str, Any]) -> str:
    return f"{plain(person['name'])} has the role {person['role']}."
