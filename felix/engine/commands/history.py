import base64
import os
import subprocess
import time
import uuid
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from felix.domain.errors import FelixError
from felix.domain.tickets import TicketId
from felix.engine.engine import Engine
from felix.home.children import FELIX
from felix.store.history.summary import summary
from felix.store.history.timeline import timeline

UNCLAIMED_SECONDS = 3600
PIECE_BYTES = 4_000_000


def query_history(
    engine: Engine,
    query: Annotated[str, Field(max_length=100_000)],
    parameters: dict[str, Any] | None = None,
    time_zone: str = "UTC",
) -> dict[str, Path]:
    """Run one SELECT over the history's views. The caller reads the Parquet file, and deletes it."""
    results = engine.home.file("results")
    results.mkdir(exist_ok=True)
    for left in results.glob("[0-9]*-*"):
        if float(left.name.partition("-")[0]) < time.time() - UNCLAIMED_SECONDS:
            left.unlink(missing_ok=True)
    path = results / f"{time.time():.0f}-{uuid.uuid4().hex}.parquet"
    engine.journal.flush()
    try:
        engine.store.history.write(query, parameters or {}, time_zone, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return {"path": path}


def take_result(
    engine: Engine,
    name: Annotated[str, Field(pattern=r"^\d+-[0-9a-f]+\.parquet$")],
    start: Annotated[int, Field(ge=0, lt=2**62)] = 0,
) -> str:
    """A piece of a query's file in base64, for a remote caller. An empty one ends and deletes it."""
    with (path := engine.home.file("results") / name).open("rb") as file:
        file.seek(start)
        piece = file.read(PIECE_BYTES)
    if not piece:
        path.unlink()
    return base64.b64encode(piece).decode()


def show_timeline(engine: Engine, ticket: TicketId, run: TicketId | None = None) -> dict[str, list[Any]]:
    """When each stage, tool call and check of a ticket took place, or of one of its runs."""
    engine.journal.flush()
    return timeline(engine.store.history, ticket, run)


def summarise_run(engine: Engine, id: TicketId) -> dict[str, Any]:
    """Its cost, tokens and working time, each visit to a stage, and the files that its agents used."""
    engine.journal.flush()
    return summary(engine.store.history, id)


def make_report(
    engine: Engine,
    project: str | None = None,
    since: date | None = None,
    until: date | None = None,
    ticket: TicketId | None = None,
) -> str:
    """A project's report for a period, or one ticket's record, as a page of HTML."""
    given = {"project": project, "since": since, "until": until, "ticket": ticket}
    options = [f"--{name}={value}" for name, value in given.items() if value is not None]
    if not engine.scheduler.is_started:
        raise FelixError("Only a running board writes a report on request. Start it first.")
    # In a process of its own, so that the board does not keep the chart renderer's memory.
    made = subprocess.run(
        [*FELIX, "report", "-o", "-", *options],
        env=os.environ | {"FELIX_URL": "", "FELIX_TOKEN": ""},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if made.returncode:
        raise FelixError(made.stderr.decode(errors="replace").strip().removeprefix("Error: "))
    return made.stdout.decode()
