"""The GitHub Action's own command, and importing the records that its jobs leave."""

import base64
import json
import os
import shlex
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import click

from felix.cli.output import call, json_option, plain, show
from felix.cli.running import conclude, record_option, run_issue, runner
from felix.domain.errors import FelixError
from felix.domain.limits import LARGEST_RECORD_BYTES, LARGEST_UPLOAD_BYTES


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
    from felix.pipeline.markdown import fenced

    def felix(*words: str) -> None:
        with redirect_stdout(sys.stderr):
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
        with runner() as connection:
            if trigger.pull is None:
                ticket = connection.call(
                    "take_issue", number=trigger.issue, text=trigger.text, unattended=True
                )
            elif not (ticket := connection.call("take_pull", issue=trigger.issue, pull=trigger.pull)):
                raise Ignored(
                    f"The pull request is closed, or refs/felix/issues/{trigger.issue} holds no "
                    "checkpoint of it."
                )
            conclude(connection, [run_issue(connection, ticket, model, record, as_json)], as_json)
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


def _variable(name: str) -> str:
    if not (value := os.environ.get(f"GITHUB_{name}")):
        raise FelixError(f"GITHUB_{name} is not set. Outside GitHub Actions, use: felix ticket run --issue N")
    return value


def _words(text: str, option: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=option) from error
