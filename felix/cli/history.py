"""Reports, exports and notebooks."""

import os
import shutil
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from felix.cli.options import number
from felix.cli.output import call, json_option, show
from felix.client.address import address_of
from felix.domain.errors import FelixError
from felix.domain.text import count
from felix.home.shipped import shipped

DAY = click.DateTime(["%Y-%m-%d", "%Y/%m/%d"])
FORMATS = ("parquet", "csv", "json")
NOTEBOOKS = ("history", "run", "report", "board")
project_option = click.option("--project", help="Default: all of them.")
ticket_option = click.option("--ticket", type=number, metavar="ID", help="Only this ticket.")


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE.html",
    help="Where it goes. With -, it is printed.",
)
@project_option
@click.option("--since", type=DAY, metavar="YYYY-MM-DD", help="Default: the first ticket's day.")
@click.option("--until", type=DAY, metavar="YYYY-MM-DD", help="This day counts. Default: today.")
@click.option(
    "--ticket", type=number, metavar="ID", help="This ticket's full record, in place of a project report."
)
@json_option
def report(
    output: Path,
    project: str | None,
    since: datetime | None,
    until: datetime | None,
    ticket: int | None,
    as_json: bool,
) -> None:
    """Write a report as one HTML file, which opens with no network."""
    _require_directory(output.parent)
    if address_of().key:
        # The board writes it, since its queries are SQL, which only an admin may send.
        days = {"since": since and since.date().isoformat(), "until": until and until.date().isoformat()}
        document = call("make_report", project=project, ticket=ticket, **days)
    else:
        from felix.client.shared import hosting
        from felix.history.report import as_document, report_body

        with hosting():
            document = as_document(
                report_body(
                    project=project, since=since and since.date(), until=until and until.date(), ticket=ticket
                )
            )
    with click.open_file(output, "wb", atomic=str(output) != "-") as file:
        file.write(document.encode())
    if str(output) != "-":
        show({"path": str(output.absolute())}, as_json, lambda _: f"Wrote {output}.")


@click.command()
@click.argument("views", metavar="[VIEW]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A file for one view or query, or a directory.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Default: the file's ending, or parquet.",
)
@click.option("--sql", "query", metavar="QUERY", help="This query's result, in place of views.")
@project_option
@ticket_option
@json_option
def export(
    views: tuple[str, ...],
    output: Path,
    form: str | None,
    query: str | None,
    project: str | None,
    ticket: int | None,
    as_json: bool,
) -> None:
    """Write history as Parquet, CSV or JSON: the VIEWs that you name, or all of them."""
    from felix.client.shared import hosting
    from felix.history import frames
    from felix.history.export import export as write

    names = [name.lower().replace("-", "_") for name in views] or list(frames.VIEWS)
    if unknown := [name for name in names if name not in frames.VIEWS]:
        raise FelixError(f"There is no view named {unknown[0]!r}. The views are: {', '.join(frames.VIEWS)}.")
    if query is not None and (views or project or ticket is not None):
        raise click.UsageError(
            "--sql says by itself what to write, so it takes no VIEW, --project or --ticket."
        )
    names = ["query"] if query is not None else names
    ending, is_file = output.suffix.lower().removeprefix("."), bool(output.suffix) and not output.is_dir()
    if is_file and len(names) > 1:
        raise click.UsageError(
            f"A file holds one view. Name one, or give a directory. The views are: {', '.join(frames.VIEWS)}."
        )
    if is_file and not form and ending not in FORMATS:
        raise click.UsageError(
            f"Felix does not write .{ending} files. Choose a --format: {', '.join(FORMATS)}."
        )
    form = form or (ending if is_file else "parquet")
    if str(output) == "-":
        raise click.UsageError("An export goes to a file or a directory.")
    _require_directory(output.parent)
    written: list[dict[str, Any]] = []
    with hosting():
        for name in names:
            selected = (query, {}) if query is not None else frames.selection(name, project, ticket, None)
            path = output if is_file else output / f"{name}.{form}"
            path.parent.mkdir(exist_ok=True)
            written.append({"path": str(path.absolute()), "rows": write(*selected, path, form)})
    show(
        written,
        as_json,
        lambda _: "\n".join(f"Wrote {count(each['rows'], 'row')} to {each['path']}." for each in written),
    )


@click.command()
@click.argument("name", type=click.Choice(NOTEBOOKS, case_sensitive=False), default="history")
@click.option("--port", type=click.IntRange(1, 65535), help="Default: one that is free.")
@click.option("--headless", is_flag=True, help="Print the link, and open no browser.")
@click.option("--copy-only", is_flag=True, help="Do not start the editor.")
@json_option
def notebook(name: str, port: int | None, headless: bool, copy_only: bool, as_json: bool) -> None:
    """Copy a notebook to this directory, unless your copy is there, and open it in marimo's editor."""
    copy = Path(f"felix_{name}.py").absolute()
    for source, target in ((f"{name}.py", copy), ("felix.css", copy.with_name("felix.css"))):
        if not os.path.lexists(target):
            shutil.copyfile(shipped(source), target)
    show({"path": str(copy)}, as_json, lambda _: f"Your copy is {copy}.")
    if not copy_only:
        options = [*(["--port", str(port)] if port else []), *(["--headless"] * headless)]
        sys.stdout.flush()
        os.execv(
            sys.executable,
            [sys.executable, "-P", "-m", "marimo", "edit", "--skip-update-check", *options, str(copy)],
        )


def _require_directory(path: Path) -> None:
    if not path.is_dir():
        raise FelixError(f"There is no directory {path}.")
