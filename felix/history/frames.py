"""The views as frames. Times are in this machine's zone."""

import base64
import functools
import os
import tempfile
import zoneinfo
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, Protocol

import polars as pl
import tzlocal

from felix.client.shared import reading_connection
from felix.domain.errors import FelixError

# Each view, with its natural order.
VIEWS = {
    "tickets": "ticket_id",
    "moves": "moved_at, ticket_id",
    "runs": "run_id",
    "stages": "event_id",
    "turns": "ended_at",
    "events": "event_id",
    "tool_calls": "event_id",
    "test_results": "event_id, test",
    "blocks": "blocked_at",
    "races": "run_id",
    "comments": "written_at, comment_id",
}
_zones = functools.cache(zoneinfo.available_timezones)


class Reader(Protocol):
    def __call__(
        self, *, project: str | None = None, ticket: int | None = None, run: int | None = None
    ) -> pl.DataFrame: ...


def time_zone() -> str:
    name = os.environ.get("TZ", "").lstrip(":") or tzlocal.get_localzone_name() or "UTC"
    if name not in _zones():
        raise FelixError(f"The time zone {name!r} is unknown. Set TZ to a name such as Europe/Berlin.")
    return name


def sql(query: str, /, **parameters: Any) -> pl.DataFrame:
    """Run one SELECT over the views. `$name` in the query stands for the keyword argument of that name."""
    with result_file(query, parameters) as path:
        return in_local_time(pl.read_parquet(path, glob=False, memory_map=False))


@contextmanager
def result_file(query: str, parameters: Mapping[str, Any], key: str | None = None) -> Iterator[Path]:
    """`key` is that of the visitor who wrote the query, if a notebook is asking for one."""
    plain = {
        name: value.isoformat() if isinstance(value, date) else value for name, value in parameters.items()
    }
    connection = reading_connection()
    given = {"query": query, "parameters": plain, "time_zone": time_zone()}
    path = Path(connection.call_with(connection.key if key is None else key, "query_history", given)["path"])
    if connection.is_remote:
        with tempfile.NamedTemporaryFile(suffix=".parquet") as copy:
            while piece := connection.call("take_result", name=path.name, start=copy.tell()):
                copy.write(base64.b64decode(piece))
            copy.flush()
            yield Path(copy.name)
        return
    try:
        yield path
    finally:
        path.unlink()


def first_rows(path: Path, most: int) -> tuple[pl.DataFrame, int]:
    """Of a result's file, with the number of all its rows."""
    rows = in_local_time(pl.scan_parquet(path, glob=False))
    return rows.head(most).collect(), rows.select(pl.len()).collect().item()


def in_local_time[Frame: (pl.DataFrame, pl.LazyFrame)](frame: Frame) -> Frame:
    zoned = pl.selectors.datetime(time_zone="*")
    return frame.with_columns(zoned.dt.convert_time_zone(time_zone()))


def selection(
    view: str, project: str | None, ticket: int | None, run: int | None
) -> tuple[str, dict[str, Any]]:
    if project is not None:
        project = reading_connection().call("show_project", name=project)["name"]
    if ticket is not None:
        reading_connection().call("show_ticket", id=ticket)
    is_by_run = view not in ("tickets", "moves")
    conditions = {
        "project": "ticket_id IN (SELECT ticket_id FROM ticket_projects WHERE project = $project)",
        "ticket": "ticket_id = $ticket",
        "run": "run_id = $run"
        if is_by_run
        else "ticket_id IN (SELECT ticket_id FROM runs WHERE run_id = $run)",
    }
    given = {
        name: value
        for name, value in {"project": project, "ticket": ticket, "run": run}.items()
        if value is not None
    }
    return (
        f"FROM {view} WHERE {' AND '.join(['true', *(conditions[name] for name in given)])} ORDER BY "
        f"{VIEWS[view]}",
        given,
    )


def _reader(view: str, summary: str) -> Reader:
    def read(
        *, project: str | None = None, ticket: int | None = None, run: int | None = None
    ) -> pl.DataFrame:
        query, parameters = selection(view, project, ticket, run)
        return sql(query, **parameters)

    read.__name__ = read.__qualname__ = view
    read.__doc__ = f"{summary} Each argument that is given narrows it."
    return read


tickets = _reader("tickets", "One row for each ticket, as it is now.")
moves = _reader("moves", "One row each time that a card was made or changed its column.")
runs = _reader("runs", "One row for each run: its outcome, its cost, and where its time went.")
stages = _reader("stages", "One row for each visit to a stage.")
turns = _reader("turns", "One row for each turn of an agent, with its model, cost and tokens.")
events = _reader("events", "Every line of the runs' logs.")
tool_calls = _reader("tool_calls", "One row for each read, search, edit and command of an agent.")
test_results = _reader(
    "test_results", "Each result of a ticket's own tests, and of any that has failed in its run."
)
blocks = _reader("blocks", "One row each time that a run blocked.")
races = _reader("races", "One row for each model in a race: whether it passed, and whether it won.")
comments = _reader("comments", "Review comments, and Felix's replies.")
