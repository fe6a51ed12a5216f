"""Run tickets with no board: from the terminal, or on a CI runner."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from felix.cli.describe import ticket_line
from felix.cli.events import event_text
from felix.cli.options import number
from felix.cli.output import Json, json_option, plain, show
from felix.client.following import see_through
from felix.domain.columns import Column
from felix.domain.errors import FelixError

if TYPE_CHECKING:
    from felix.client.connection import Connection

record_option = click.option(
    "--record",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where an issue's run record goes. Default: felix-run-N.json.",
)


@click.command()
@click.argument("ticket_ids", metavar="ID...", type=number, nargs=-1)
@click.option(
    "--issue", type=number, metavar="N", help="Take this GitHub issue to a pull request, in place of IDs."
)
@click.option("--project", help="The issue's. Default: that of this checkout, which is added if it is new.")
@click.option("--model", help="MODEL or RUNTIME:MODEL, for the issue's ticket.")
@record_option
@json_option
def run(
    ticket_ids: tuple[int, ...],
    issue: int | None,
    project: str | None,
    model: str | None,
    record: Path | None,
    as_json: bool,
) -> None:
    """Start or continue tickets, and stream until they finish or block. Exits 0 if all reach Dev Complete."""
    if (issue is None) == (not ticket_ids) or (ticket_ids and (project or model or record)):
        raise click.UsageError(
            "Give tickets' IDs, or else --issue N with any of --project, --model and --record."
        )
    with runner() as connection:
        if issue is None:
            ids = list(dict.fromkeys(ticket_ids))
            followed = see_through(connection, ids, _printer(ids, as_json))
        else:
            from felix.ci.job import is_unattended, project_here

            project = project or project_here(connection)
            ticket = connection.call("take_issue", number=issue, project=project, unattended=is_unattended())
            followed = [run_issue(connection, ticket, model, record, as_json)]
        conclude(connection, followed, as_json)


@contextmanager
def runner() -> Iterator[Connection]:
    from felix.client.connection import Duty, connect

    with connect(Duty.RUNNER) as connection:
        try:
            yield connection
        except KeyboardInterrupt:
            is_ours = connection.engine is not None
            ending = (
                "Stopping. Run this again to go on." if is_ours else "The run goes on in the other Felix."
            )
            click.echo(f"\n{ending}", err=True)
            sys.exit(130)


def run_issue(
    connection: Connection, ticket: Json, model: str | None, record: Path | None, as_json: bool
) -> int:
    from felix.ci.job import leaving_traces, work_on

    record = record or Path(f"felix-run-{ticket['source'].removeprefix('issue:')}.json")
    if not os.access(record.parent, os.W_OK):
        raise FelixError(
            f"The run record cannot be written in {record.parent}. Name another place with --record."
        )
    if model:
        connection.call("choose_for_ticket", id=ticket["id"], changes={"model": model})
    problems: list[str] = []
    with leaving_traces(connection, ticket["id"], record, problems):
        work_on(connection, ticket, _printer([ticket["id"]], as_json))
    click.echo(plain(f"The run's record is in {record}."), err=True)
    if problems:
        raise FelixError(plain(" ".join(problems)))
    return int(ticket["id"])


def _printer(ticket_ids: Sequence[int], as_json: bool) -> Callable[[Json], None]:
    def print_event(event: Json) -> None:
        if text := event_text(event, with_ticket=list(ticket_ids) != [event["ticket_id"]]):
            click.echo(text, err=as_json)

    return print_event


def conclude(connection: Connection, ticket_ids: list[int], as_json: bool) -> None:
    every = (connection.call("show_ticket", id=ticket_id) for ticket_id in ticket_ids)
    tickets = [each for each in every if not each["entry"]]
    show(tickets, as_json, lambda shown: "\n" + "\n".join(map(ticket_line, shown)))
    sys.exit(not all(map(_is_finished, tickets)))


def _is_finished(shown: Json) -> bool:
    wanted = Column.DEV_COMPLETE if shown["purpose"] == "build" else Column.DONE
    return bool(shown["column"] == wanted and not shown["cancelled"])
