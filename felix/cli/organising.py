"""Ticket commands for labels, priority, the archive, and working by hand."""

import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import click

from felix.cli.describe import ticket_line
from felix.cli.options import PRIORITY, id_argument, number
from felix.cli.output import Json, call, json_option, plain, show, table
from felix.client.address import address_of
from felix.domain.errors import FelixError
from felix.domain.text import count

EDITORS = ("code", "cursor", "zed", "idea")
ids_argument = click.argument("ids", metavar="ID...", type=number, nargs=-1, required=True)


@click.command()
@ids_argument
@click.option("--add", multiple=True, metavar="LABEL", help="Repeat for more.")
@click.option("--remove", multiple=True, metavar="LABEL", help="Repeat for more.")
@json_option
def label(as_json: bool, **given: tuple[object, ...]) -> None:
    """Add and remove labels."""
    show(
        call("label_tickets", **given),
        as_json,
        lambda tickets: plain(
            "\n".join(f"Ticket {each['id']}: {', '.join(each['labels']) or 'no labels'}" for each in tickets)
        ),
    )


@click.command()
@ids_argument
@click.argument("priority", type=PRIORITY, metavar="PRIORITY")
@json_option
def priority(ids: tuple[int, ...], priority: str, as_json: bool) -> None:
    """Set urgent, high, normal or low. The queue takes the highest first."""
    _show_count(call("prioritise_tickets", ids=ids, priority=priority), as_json, f"Set to {priority}:")


@click.command()
@ids_argument
@json_option
def archive(ids: tuple[int, ...], as_json: bool) -> None:
    """Take tickets off the board. `list --archived` shows them."""
    _show_count(call("archive_tickets", ids=ids), as_json, "Archived")


@click.command()
@ids_argument
@json_option
def delete(ids: tuple[int, ...], as_json: bool) -> None:
    """Cancel tickets and take them off the board. `restore` brings them back."""
    _show_count(call("delete_tickets", ids=ids), as_json, "Deleted")


@click.command()
@ids_argument
@json_option
def restore(ids: tuple[int, ...], as_json: bool) -> None:
    """Bring back archived or deleted tickets."""
    _show_count(call("restore_tickets", ids=ids), as_json, "Restored")


@click.command()
@id_argument
@json_option
def history(ticket_id: int, as_json: bool) -> None:
    """Show who did what to a ticket."""

    def as_text(deeds: list[Json]) -> str:
        rows = [
            (time.strftime("%F %H:%M", time.localtime(each["at"])), each["actor"], each["text"])
            for each in deeds
        ]
        return table(("WHEN", "WHO", "WHAT"), rows)

    show(call("list_deeds", id=ticket_id), as_json, as_text)


@click.command("take-over")
@id_argument
@json_option
def take_over(ticket_id: int, as_json: bool) -> None:
    """Pause a ticket's agent, and have its worktree until you hand it back."""
    taken = call("take_over", id=ticket_id)
    show(
        taken, as_json, lambda _: f"{taken['worktree']} is yours until `felix ticket hand-back {ticket_id}`."
    )


@click.command("hand-back")
@id_argument
@click.argument("note", default="")
@json_option
def hand_back(ticket_id: int, note: str, as_json: bool) -> None:
    """Let the run go on from your changes, with a NOTE for the agent if you give one."""
    show(call("hand_back", id=ticket_id, note=note), as_json, ticket_line)


@click.command()
@id_argument
@click.option("--stop", is_flag=True, help="Stop it.")
@json_option
def dev(ticket_id: int, stop: bool, as_json: bool) -> None:
    """Have the board run the project's dev server in a ticket's worktree, and print its address."""
    ticket = call("stop_dev_server" if stop else "start_dev_server", id=ticket_id)
    show(ticket, as_json, lambda _: ticket["dev_url"] or "It is stopped.")


@click.command("open")
@id_argument
@json_option
def open_worktree(ticket_id: int, as_json: bool) -> None:
    """Open a ticket's worktree in $VISUAL or $EDITOR, or else in VS Code, Cursor, Zed or IntelliJ."""
    ticket = call("show_ticket", id=ticket_id)
    if not ticket["worktree"]:
        raise FelixError(f"Ticket {ticket_id} has no worktree. It gets one when it is started.")
    if address_of().origin and not Path(ticket["worktree"]).is_dir():
        raise FelixError(f"Its worktree is on the board's machine, at {ticket['worktree']}.")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(filter(shutil.which, EDITORS), None)
    if not editor:
        raise FelixError(f"Set VISUAL or EDITOR to your editor. The worktree is {ticket['worktree']}.")
    if status := subprocess.run([*shlex.split(editor), ticket["worktree"]], check=False).returncode:
        raise FelixError(f"`{editor}` exited with status {status}.")
    show(ticket, as_json, lambda _: ticket["worktree"])


def _show_count(tickets: list[Json], as_json: bool, verb: str) -> None:
    show(tickets, as_json, lambda _: f"{verb} {count(len(tickets), 'ticket')}.")


COMMANDS = (label, priority, archive, delete, restore, history, take_over, hand_back, dev, open_worktree)
