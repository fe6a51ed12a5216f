"""Gates, goals, dependencies, chains, imports and attachments."""

import base64
import json
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import click

from felix.cli.describe import ticket_line, ticket_table
from felix.cli.options import autopilot_option, criteria_option, id_argument, number, project_option
from felix.cli.output import Json, call, json_option, plain, show
from felix.domain.errors import FelixError
from felix.domain.limits import LARGEST_UPLOAD_BYTES

ids_argument = click.argument("ids", metavar="ID...", type=number, nargs=-1)
model_option = click.option("--model", help="See: felix models")


@click.command()
@click.argument("text", metavar="GOAL")
@project_option
@autopilot_option
@model_option
@json_option
def goal(text: str, as_json: bool, **given: Any) -> None:
    """Queue a GOAL, which an agent splits into tickets for you to approve. On auto-pilot, they also run."""
    show(call("add_goal", goal=text, **given), as_json, ticket_line)


@click.command()
@click.argument("focus", default="")
@project_option
@model_option
@json_option
def suggest(as_json: bool, **given: Any) -> None:
    """Queue an agent to read the code and propose improvements, about FOCUS if you give one."""
    show(call("suggest_tickets", **given), as_json, ticket_line)


@click.command()
@click.argument("name")
@ids_argument
@click.option("--start", is_flag=True, help="Also put its tickets In Progress.")
@json_option
def chain(name: str, ids: tuple[int, ...], start: bool, as_json: bool) -> None:
    """Make or reorder a chain, whose tickets run in order in one conversation. With no IDs, dissolve it."""
    tickets = call("set_chain", name=name, tickets=ids)
    tickets = call("start_tickets", ids=ids) if start else tickets
    show(
        tickets,
        as_json,
        lambda _: ticket_table(tickets) if tickets else plain(f"There is no chain {name} now."),
    )


@click.command()
@id_argument
@click.option(
    "--text", type=click.File(encoding="utf-8-sig"), metavar="FILE", help="Your edit of the spec or plan."
)
@criteria_option
@click.option(
    "--tickets",
    type=click.File(encoding="utf-8-sig"),
    metavar="FILE",
    help="Your edit of the proposed tickets, as JSON.",
)
@click.option(
    "--only", type=int, multiple=True, metavar="N", help="Accept just this proposed ticket; repeat for more."
)
@click.option("--start", is_flag=True, help="Put the accepted tickets In Progress.")
@json_option
def approve(
    ticket_id: int,
    text: TextIO | None,
    criteria: tuple[str, ...],
    tickets: TextIO | None,
    only: tuple[int, ...],
    start: bool,
    as_json: bool,
) -> None:
    """Approve the spec, plan or tickets that `show` prints. To send them back: resume ID FEEDBACK."""
    try:
        edits = {"text": text and text.read(), "tickets": tickets and json.load(tickets)}
    except ValueError as error:
        raise FelixError(f"The file cannot be read: {error}.") from error
    approved = call(
        "approve_ticket", id=ticket_id, criteria=criteria or None, only=only or None, start=start, **edits
    )
    show(approved, as_json, ticket_line)


@click.command()
@id_argument
@ids_argument
@click.option("--start-over", is_flag=True, help="Needed once the ticket has begun.")
@json_option
def after(ticket_id: int, ids: tuple[int, ...], start_over: bool, as_json: bool) -> None:
    """Make a ticket wait for the IDs and build on them, in place of any earlier ones."""
    show(call("set_dependencies", id=ticket_id, after=ids, start_over=start_over), as_json, ticket_line)


@click.command("import")
@click.argument("file", type=click.File("rb"), required=False)
@click.option(
    "--issue", "numbers", type=number, multiple=True, metavar="N", help="A GitHub issue; repeat for more."
)
@click.option("--label", help="The open GitHub issues with this label.")
@project_option
@click.option("--dry-run", is_flag=True, help="Show what would be added.")
@json_option
def import_tickets(
    file: BinaryIO | None, numbers: tuple[int, ...], label: str | None, as_json: bool, **given: Any
) -> None:
    """Add tickets to the Backlog from a CSV or JSON FILE, or from GitHub. What came before is left out."""
    if (file is None) == (not numbers and not label):
        raise click.UsageError("Give a FILE, or else --issue or --label.")
    imported = (
        call("import_file", content=_encoded(file), **given)
        if file
        else call("import_issues", numbers=numbers, label=label, **given)
    )
    for note in imported["notes"]:
        click.echo(plain(note), err=True)
    show(imported["tickets"], as_json, lambda tickets: _preview(tickets, dry_run=imported["dry_run"]))


@click.command()
@id_argument
@click.argument("files", metavar="FILE...", type=click.File("rb"), nargs=-1, required=True)
@json_option
def attach(ticket_id: int, files: tuple[BinaryIO, ...], as_json: bool) -> None:
    """Attach screenshots or other files, for the agent to read."""
    for name, content in [(Path(file.name).name, _encoded(file)) for file in files]:
        ticket = call("attach_file", id=ticket_id, name=name, content=content)
    show(ticket, as_json, _attachments)


@click.command()
@id_argument
@click.argument("name")
@json_option
def detach(ticket_id: int, name: str, as_json: bool) -> None:
    """Delete an attachment."""
    show(call("detach_file", id=ticket_id, name=name), as_json, _attachments)


def _encoded(file: BinaryIO) -> str:
    if len(content := file.read(LARGEST_UPLOAD_BYTES + 1)) > LARGEST_UPLOAD_BYTES:
        raise FelixError(f"{file.name} has more than {LARGEST_UPLOAD_BYTES:,} bytes, which is the limit.")
    return base64.b64encode(content).decode()


def _attachments(ticket: Json) -> str:
    return plain(f"Ticket {ticket['id']} has: {', '.join(ticket['attachments']) or 'no attachments'}.")


def _preview(tickets: list[Json], *, dry_run: bool) -> str:
    lines = []
    for each in tickets:
        waits = f" (after {', '.join(f'#{other}' for other in each['after'])})" if each["after"] else ""
        lines += [f"#{each['id']} {each['title']}{waits}", *(f"    - {text}" for text in each["criteria"])]
    return plain(
        "\n".join([*lines, f"{'Would add' if dry_run else 'Added'} {len(tickets):,} to the Backlog."])
    )


COMMANDS = (goal, suggest, chain)
TICKET_COMMANDS = (approve, after, import_tickets, attach, detach)
