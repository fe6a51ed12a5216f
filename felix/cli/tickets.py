from collections.abc import Callable
from typing import Any

import click

from felix.cli.describe import ticket_details, ticket_line, ticket_table
from felix.cli.events import event_text
from felix.cli.model_options import race_option, stage_models_option
from felix.cli.options import (
    COLUMN,
    KIND,
    PRIORITY,
    autopilot_option,
    criteria_option,
    id_argument,
    number,
    project_option,
)
from felix.cli.output import Json, call, json_option, show
from felix.client.following import events_after

description_option = click.option("-d", "--description", help="Markdown.")
base_option = click.option("--base", metavar="BRANCH", help="Start from this branch, and merge into it.")
CHOICES = ("spec", "plan", "autopilot", "model", "stage_models", "race", "takes_cheapest")


def choice_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--cheapest/--pick",
            "takes_cheapest",
            default=None,
            help="Who decides its race: Felix, or you. Default: you.",
        ),
        race_option,
        stage_models_option,
        click.option("--model", help="MODEL or RUNTIME:MODEL, for all its stages. '' for the project's."),
        autopilot_option,
        click.option("--plan/--no-plan", default=None, help="Have a plan approved first."),
        click.option(
            "--spec/--no-spec",
            default=None,
            help="Have a spec approved first. Default: if it has no criteria.",
        ),
    ):
        command = option(command)
    return command


@click.group()
def ticket() -> None:
    """Write, move and run tickets."""


@ticket.command()
@click.argument("title")
@project_option
@description_option
@criteria_option
@click.option("--kind", type=KIND, default="change", show_default=True, help="What Felix must prove.")
@base_option
@click.option(
    "--after", type=number, multiple=True, metavar="ID", help="Wait for this ticket, and build on it."
)
@click.option("--label", "labels", multiple=True, help="Repeat for each label.")
@click.option("--priority", type=PRIORITY, default="normal", help="A free slot takes the highest first.")
@choice_options
@json_option
def add(as_json: bool, **given: Any) -> None:
    """Add a ticket to the Backlog."""
    chosen = {name: value for name, value in given.items() if value not in (None, "") or name == "title"}
    show(call("add_ticket", **chosen), as_json, ticket_line)


@ticket.command()
@id_argument
@click.option("--title", help="One line.")
@description_option
@criteria_option
@click.option("--kind", type=KIND, help="What Felix must prove.")
@click.option(
    "--revision",
    type=int,
    metavar="N",
    help="The revision that you have read, to replace another person's edit.",
)
@choice_options
@json_option
def edit(ticket_id: int, criteria: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Change a ticket; its text, only while it is not running. Given criteria replace the old ones."""
    chosen = {
        name: None if value == "" else value for name in CHOICES if (value := given.pop(name)) is not None
    }
    edited = call("edit_ticket", id=ticket_id, criteria=criteria or None, **given)
    show(call("choose_for_ticket", id=ticket_id, changes=chosen) if chosen else edited, as_json, ticket_line)


@ticket.command("list")
@click.option("--project", help="Only this project's.")
@click.option("--column", type=COLUMN, help="Only those in this column.")
@click.option("--label", help="Only those with this label.")
@click.option("--priority", type=PRIORITY, help="Only those of this priority.")
@click.option("--search", default="", metavar="WORDS", help="In the title, description, criteria or labels.")
@click.option("--archived", "shelf", flag_value="archived", help="Only archived tickets.")
@click.option("--deleted", "shelf", flag_value="deleted", help="Only deleted tickets.")
@json_option
def list_tickets(as_json: bool, **filters: Any) -> None:
    """List tickets in the board's order."""
    show(call("list_tickets", brief=not as_json, **filters), as_json, ticket_table)


@ticket.command("show")
@id_argument
@json_option
def show_ticket(ticket_id: int, as_json: bool) -> None:
    """Show a ticket, with its evidence or the reason why it is blocked."""
    show(call("show_ticket", id=ticket_id), as_json, ticket_details)


@ticket.command()
@id_argument
@click.argument("column", type=COLUMN, metavar="COLUMN")
@click.option("--before", type=number, metavar="ID", help="Put it above this ticket.")
@json_option
def move(ticket_id: int, column: str, before: int | None, as_json: bool) -> None:
    """Move a card to backlog, todo, in_progress (which runs it), in_review (which revises it) or done."""
    show(call("move_ticket", id=ticket_id, column=column, before=before), as_json, ticket_line)


@ticket.command()
@id_argument
@json_option
def pause(ticket_id: int, as_json: bool) -> None:
    """Stop a ticket where it is, and free its slot, until you resume it."""
    show(call("pause_ticket", id=ticket_id), as_json, ticket_line)


@ticket.command()
@id_argument
@json_option
def cancel(ticket_id: int, as_json: bool) -> None:
    """Stop a ticket and remove its worktree. Its work is saved, and it can be moved back."""
    show(call("cancel_ticket", id=ticket_id), as_json, ticket_line)


@ticket.command()
@id_argument
@click.argument("reply", default="")
@click.option("--kind", type=KIND, help="Go on as another kind of ticket.")
@json_option
def resume(ticket_id: int, as_json: bool, **given: Any) -> None:
    """Queue a ticket to go on from where it stopped, with a REPLY for the agent if you give one."""
    show(call("resume_ticket", id=ticket_id, **given), as_json, ticket_line)


@ticket.command()
@id_argument
@click.argument("text")
@json_option
def guide(ticket_id: int, text: str, as_json: bool) -> None:
    """Tell a running ticket's agent something, without stopping it."""
    show(call("guide_ticket", id=ticket_id, text=text), as_json, ticket_line)


@ticket.command()
@id_argument
@base_option
@json_option
def restart(ticket_id: int, base: str | None, as_json: bool) -> None:
    """Queue a ticket to start over from the base branch. The earlier work is saved."""
    show(call("restart_ticket", id=ticket_id, base=base), as_json, ticket_line)


@ticket.command()
@id_argument
@json_option
def draft(ticket_id: int, as_json: bool) -> None:
    """Queue a blocked ticket's work to be published as a draft, marked as not proven."""
    show(call("publish_draft", id=ticket_id), as_json, ticket_line)


@ticket.command()
@id_argument
@json_option
def log(ticket_id: int, as_json: bool) -> None:
    """Print everything that a ticket's runs did. The JSON also holds prompts and token counts."""
    import felix

    def as_text(events: list[Json]) -> str:
        return "\n".join(filter(None, map(event_text, events))) or f"Ticket {ticket_id} has not run yet."

    show(list(events_after(felix.connect(), ticket_id, 0)), as_json, as_text)
