import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from felix.cli.output import json_option, long_connection, plain, show
from felix.domain.errors import FelixError
from felix.domain.text import count


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check git, the sandbox, keys, disk, database and runtimes. Exits 1 if any needs attention."""
    from felix.client.doctor import examine
    from felix.home.paths import Home

    def line(finding: dict[str, Any]) -> str:
        mark = click.style("ok  ", fg="green") if finding["ok"] else click.style("FAIL", fg="red")
        remedy = f"\n      Remedy: {finding['remedy']}" if finding["remedy"] else ""
        return f"{mark}  {finding['name']}: {plain(finding['detail'])}{remedy}"

    findings = [asdict(finding) for finding in examine(Home.locate())]
    show(findings, as_json, lambda found: "\n".join(map(line, found)))
    sys.exit(not all(finding["ok"] for finding in findings))


@click.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@json_option
def backup(file: Path | None, as_json: bool) -> None:
    """Write tickets, history and saved work to FILE, or to the data directory. Keys are left out."""
    made = _call_as_host("backup", path=file and str(file.absolute()))
    show(made, as_json, lambda _: f"Wrote {made['path']} ({made['bytes'] / 1000:,.0f} KB).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Replace everything with a backup. What it replaces is backed up first."""
    done = _call_as_host("restore", path=str(file.absolute()))
    show(
        done,
        as_json,
        lambda _: f"Restored {count(done['tickets'], 'ticket')}. The earlier data is in {done['replaced']}.",
    )


def _call_as_host(name: str, **arguments: Any) -> Any:
    with long_connection() as connection:
        if connection.is_remote and arguments["path"]:
            raise FelixError("A backup's file is on the board's own machine. Run this there.")
        return connection.call(name, **arguments)
