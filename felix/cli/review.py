"""The `felix ticket` commands for work that has been published."""

import textwrap
from typing import Any

import click

from felix.cli.describe import ticket_line, ticket_table
from felix.cli.options import id_argument
from felix.cli.output import Json, call, json_option, plain, show

STATES = {"waiting": "unresolved", "stranger": "no write access: accept it to have it addressed"}


@click.command()
@id_argument
@click.argument("request", required=False)
@json_option
def revise(ticket_id: int, request: str | None, as_json: bool) -> None:
    """Queue a revision: for the REQUEST if you give one, or else for the unresolved comments."""
    show(call("revise_ticket", id=ticket_id, request=request), as_json, ticket_line)


@click.command("drop-revision")
@id_argument
@json_option
def drop_revision(ticket_id: int, as_json: bool) -> None:
    """Give up a revision that is not running, and go back to what was last pushed."""
    show(call("drop_revision", id=ticket_id), as_json, ticket_line)


@click.command()
@id_argument
@click.option(
    "--revision", type=int, metavar="N", help="Only what this revision changed. The first push is 0."
)
@json_option
def diff(ticket_id: int, revision: int | None, as_json: bool) -> None:
    """Print a ticket's change."""
    shown = call("show_diff", id=ticket_id, revision=revision, patch=True)
    show(shown, as_json, lambda _: plain(shown["patch"]) or "Nothing was changed.")


@click.command()
@id_argument
@json_option
def comments(ticket_id: int, as_json: bool) -> None:
    """Fetch and list a ticket's comments, by thread."""
    show(call("list_comments", id=ticket_id, fetch=True), as_json, _threads)


@click.command()
@id_argument
@click.argument("body", metavar="TEXT")
@click.option("--on", "place", metavar="PATH[:LINE]", help="A file of the diff, or a line of its new side.")
@click.option("--thread", metavar="COMMENT", help="Continue this thread of the board.")
@json_option
def comment(ticket_id: int, body: str, place: str | None, thread: str | None, as_json: bool) -> None:
    """Leave a comment on the board, for the next revision."""
    path, _, line = (place or "").rpartition(":")
    where = {"path": path, "line": int(line)} if path and line.isdecimal() else {"path": place}
    added = call("add_comment", id=ticket_id, body=body, thread=thread, **where)
    show(
        added,
        as_json,
        lambda _: f"Added {added['id']}. To have it addressed: felix ticket revise {ticket_id}",
    )


def _decision_command(name: str, decision: str, summary: str) -> click.Command:
    @click.command(name, help=summary)
    @id_argument
    @click.argument("comment_id", metavar="COMMENT")
    @click.option("--undo", is_flag=True, help="Take it back.")
    @json_option
    def decide(ticket_id: int, comment_id: str, undo: bool, as_json: bool) -> None:
        decided = call(
            "decide_comment", id=ticket_id, comment=comment_id, decision=None if undo else decision
        )
        show(decided, as_json, lambda _: f"Comment {comment_id} is {'no longer ' * undo}{decision}.")

    return decide


@click.command()
@id_argument
@click.option("--title", help="In place of the reviewer's.")
@click.option("-d", "--description", help="Markdown. Felix adds the evidence.")
@click.option("--base", metavar="BRANCH", help="Another base. The work is first proven on it.")
@click.option("--draft", is_flag=True, default=None, help="Open it as a draft.")
@json_option
def pr(ticket_id: int, as_json: bool, **given: Any) -> None:
    """Open a pull request that waits for a click."""
    show(call("open_pull", id=ticket_id, **given), as_json, ticket_line)


@click.command()
@id_argument
@click.option(
    "--method", type=click.Choice(["merge", "squash", "rebase"]), help="Default: as you last did on GitHub."
)
@click.option("--anyway", is_flag=True, help="Despite failed CI, open comments or other doubts.")
@json_option
def merge(ticket_id: int, as_json: bool, **given: Any) -> None:
    """Merge a ticket's pull request, or its branch if it has none, and move it to Done."""
    show(call("merge_ticket", id=ticket_id, **given), as_json, ticket_line)


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Look at all published work now, as a running board does by itself."""
    show(
        call("check_pulls"), as_json, lambda seen: ticket_table(seen) if seen else "Nothing is under review."
    )


def _threads(all_comments: list[Json]) -> str:
    threads: dict[str, list[str]] = {}
    for each in all_comments:
        place = f" on {each['path']}" + (f":{each['line']}" if each["line"] else "") if each["path"] else ""
        lines = threads.setdefault(
            each["thread"], [click.style(plain(f"Thread {each['thread']}{place}"), bold=True)]
        )
        state = (
            f"revision {each['taken_in']}"
            if each["state"] == "taken"
            else STATES.get(each["state"], each["state"])
        )
        lines.append(
            plain("  Felix:" if each["by_felix"] else f"  {each['author']} ({each['id']}, {state}):")
        )
        lines.append(textwrap.indent(plain(each["body"]), "    "))
    return "\n\n".join(map("\n".join, threads.values())) or "There are no comments."


COMMANDS = (
    *(revise, drop_revision, diff, comments, comment, pr, merge, sync),
    _decision_command(
        "accept", "accepted", "Let a revision take a comment from someone without write access."
    ),
    _decision_command("dismiss", "dismissed", "Keep a comment out of the next revision."),
)
