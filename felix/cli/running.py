"""Run tickets with no board: from the terminal, or on a CI runner."""

import base64
import json
import os
import shlex
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from felix.cli.describe import Json, event_text, ticket_line
from felix.cli.output import call, json_option, plain, show
from felix.cli.tickets import number
from felix.client.following import see_through
from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.limits import LARGEST_RECORD_BYTES, LARGEST_UPLOAD_BYTES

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
    with _runner() as connection:
        if issue is None:
            ids = list(dict.fromkeys(ticket_ids))
            followed = see_through(connection, ids, _printer(ids, as_json))
        else:
            from felix.ci.job import is_unattended, project_here

            project = project or project_here(connection)
            ticket = connection.call("take_issue", number=issue, project=project, unattended=is_unattended())
            followed = [_run_issue(connection, ticket, model, record, as_json)]
        _conclude(connection, followed, as_json)


@click.command()
@click.option("--label", default="felix", show_default=True, help="The label that starts an issue.")
@click.option("--model", help="MODEL or RUNTIME:MODEL.")
@click.option("--settings", default="", metavar="OPTIONS", help="Options for `felix settings`.")
@click.option("--project-options", default="", metavar="OPTIONS", help="Options for `felix project add`.")
@record_option
@json_option
@click.pass_context
def action(
    context: click.Context,
    label: str,
    model: str | None,
    settings: str,
    project_options: str,
    record: Path | None,
    as_json: bool,
) -> None:
    """Answer the event of a GitHub Actions job. Felix's action calls this."""
    from felix.ci.job import summarise
    from felix.ci.trigger import Ignored, trigger_of
    from felix.github.access import may_write
    from felix.pipeline.templates import fenced

    def felix(*words: str) -> None:
        context.find_root().command.main(words, standalone_mode=False)

    name, path, server, slug, token = map(
        _variable, ("EVENT_NAME", "EVENT_PATH", "SERVER_URL", "REPOSITORY", "TOKEN")
    )
    try:
        trigger = trigger_of(name, json.loads(Path(path).read_bytes()), label)
        if not may_write(token, slug, trigger.sender):
            raise Ignored("Only someone with write access to the repository can start Felix.")
        felix("settings", *_words(settings, "--settings"))
        felix(
            "project",
            "add",
            slug.partition("/")[2],
            f"{server}/{slug}",
            *_words(project_options, "--project-options"),
        )
        with _runner() as connection:
            if trigger.pull is None:
                ticket = connection.call(
                    "take_issue", number=trigger.issue, text=trigger.text, unattended=True
                )
            elif not (ticket := connection.call("take_pull", issue=trigger.issue, pull=trigger.pull)):
                raise Ignored(
                    f"The pull request is closed, or refs/felix/issues/{trigger.issue} holds no "
                    "checkpoint of it."
                )
            _conclude(connection, [_run_issue(connection, ticket, model, record, as_json)], as_json)
    except Ignored as reason:
        summarise(said := f"Felix did nothing. {reason}")
        show([], as_json, lambda _: said)
    except (FelixError, click.ClickException) as error:
        summarise(f"**Felix could not go on.**\n\n{fenced(str(error))}")
        raise


@click.command("import-run")
@click.argument(
    "files",
    metavar="FILE...",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    nargs=-1,
    required=True,
)
@click.option("--project", help="Needed when several are on the run's repository.")
@json_option
def import_run(files: tuple[Path, ...], project: str | None, as_json: bool) -> None:
    """Add runs from CI to the history. A FILE is a run record, or the zip that GitHub makes of one."""
    imported = []
    for file in files:
        try:
            imported += [call("import_run", content=each, project=project) for each in _records_in(file)]
        except (FelixError, zipfile.BadZipFile, zlib.error) as error:
            raise FelixError(f"{file}: {error}") from error
    lines = (
        f"Ticket {each['id']} {'has' if each['events_added'] else 'already had'} this run: {each['title']}"
        for each in imported
    )
    show(imported, as_json, lambda _: plain("\n".join(lines)))


def _records_in(file: Path) -> Iterator[str]:
    members: list[Path | zipfile.Path] = [file]
    if zipfile.is_zipfile(file):
        every = (zipfile.Path(file, name) for name in zipfile.ZipFile(file).namelist())
        members = [each for each in every if each.suffix.lower() == ".json" and not each.name.startswith(".")]
    if not members:
        raise FelixError("The zip holds no run record.")
    for member in members:
        with member.open("rb") as stream:
            content = stream.read(LARGEST_RECORD_BYTES + 1)
        if (
            len(content) > LARGEST_RECORD_BYTES
            or len(packed := zlib.compress(content)) > LARGEST_UPLOAD_BYTES
        ):
            raise FelixError(
                f"The limit is {LARGEST_RECORD_BYTES:,} bytes, and {LARGEST_UPLOAD_BYTES:,} compressed."
            )
        yield base64.b64encode(packed).decode()


@contextmanager
def _runner() -> Iterator["Connection"]:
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


def _run_issue(
    connection: "Connection", ticket: Json, model: str | None, record: Path | None, as_json: bool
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


def _conclude(connection: "Connection", ticket_ids: list[int], as_json: bool) -> None:
    every = (connection.call("show_ticket", id=ticket_id) for ticket_id in ticket_ids)
    tickets = [each for each in every if not each["entry"]]
    show(tickets, as_json, lambda shown: "\n" + "\n".join(map(ticket_line, shown)))
    sys.exit(not all(map(_is_finished, tickets)))


def _is_finished(shown: Json) -> bool:
    wanted = Column.DEV_COMPLETE if shown["purpose"] == "build" else Column.DONE
    return bool(shown["column"] == wanted and not shown["cancelled"])


def _variable(name: str) -> str:
    if not (value := os.environ.get(f"GITHUB_{name}")):
        raise FelixError(f"GITHUB_{name} is not set. Outside GitHub Actions, use: felix ticket run --issue N")
    return value


def _words(text: str, option: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=option) from error
