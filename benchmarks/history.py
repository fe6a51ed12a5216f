"""History's charts and its report, over 10,000 runs and 5 million events, and over a tenth of that."""

import subprocess
import sys
import time
from contextlib import closing
from datetime import date

import duckdb

from benchmarks.common import SEED, Row, median, scratch_world, timed, within
from felix.client.shared import hosting
from felix.demo.past import add_synthetic_past
from felix.history import frames, overview
from felix.history.questions import QUESTIONS
from felix.history.record import RunRecord, timeline
from felix.history.scope import Scope
from felix.store.store import Store

WRITTEN_RUNS = 250
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def fill(world, runs):
    """The demo's made-up runs, made busier, then copied further and further back in time."""
    with closing((store := Store(world.home.database)).database) as database:
        add_synthetic_past(store, WRITTEN_RUNS, seed=SEED, busyness=15)
        events = store.events.last_id()
        for copy in range(1, runs // WRITTEN_RUNS):
            ticket, run, at = (
                f"{name} + {copy * WRITTEN_RUNS} AS {name}" for name in ("ticket_id", "run_id", "id")
            )
            back = copy * 9 * 86_400
            for table, changes, original in (
                ("tickets", f"{at}, {run}, created_at - {back} AS created_at", "id"),
                ("runs", f"{at}, {ticket}, started_at - {back} AS started_at", "id"),
                ("moves", f'{ticket}, "at" - {back} AS "at"', "ticket_id"),
                ("comments", run, "run_id"),
                ("events", f'id + {copy * events} AS id, {ticket}, {run}, "at" - {back} AS "at"', "run_id"),
            ):
                database.execute(
                    f"INSERT INTO {table} SELECT * REPLACE ({changes}) FROM {table} WHERE {original} <= "
                    f"{WRITTEN_RUNS}"
                )
        return store.events.last_id()


def report(world, what):
    argv = [
        sys.executable,
        "-c",
        PEAK_MEMORY,
        sys.executable,
        "-m",
        "felix",
        "report",
        "-o",
        world.root / "report.html",
    ]
    peaks = []
    seconds = timed(lambda: peaks.append(int(subprocess.check_output(argv)) * 1024 / 1e9))
    return Row(what, f"{seconds:.1f} s, {peaks[0]:.2f} GB", "5 s, 1 GB", seconds <= 5 and peaks[0] <= 1)


def bare_seconds(world, scope):
    """The same SQL on the same files, with nothing but DuckDB."""
    with duckdb.connect(world.home.database, read_only=True) as bare:
        bare.execute(
            f"ATTACH '{world.home.data}/history-cache.duckdb' AS history (READ_ONLY); USE history.views"
        )

        def seconds(query):
            return median(lambda: timed(lambda: bare.execute(query, scope.parameters).fetchall()), 9)

        return {key: seconds(question.query(scope)) for key, question in QUESTIONS.items()}


def charts(where, scope, bare):
    ours = {
        key: median(lambda each=each: timed(lambda: each.answer(scope)), 9) for key, each in QUESTIONS.items()
    }
    slowest, furthest = max(ours, key=ours.get), max(ours, key=lambda key: ours[key] / bare[key])
    yield within(f"The slowest of the {len(ours)} charts' queries, {where}", ours[slowest], 0.2)
    ratio, together = ours[furthest] / bare[furthest], sum(ours.values()) / sum(bare.values())
    measured = (
        f"{ours[furthest] * 1000:.1f} ms against {bare[furthest] * 1000:.1f} ms ({ratio:.1f}×); all "
        f"together {together:.1f}×"
    )
    yield Row("The one furthest from bare DuckDB", measured, "2×", ratio <= 2)


def measure():
    with scratch_world() as world:
        fill(world, 1000)
        yield report(world, "A report over 1,000 runs, the first time")
    with scratch_world() as world:
        events = fill(world, 10_000)
        yield report(
            world, f"A report over 10,000 runs and {events / 1e6:.1f} million events, the first time"
        )
        yield report(world, "The same, once the facts are cached")
        scope = Scope(overview.choices()["first_day"], date.today())
        bare = bare_seconds(world, scope)
        with hosting():
            yield from charts("in the owner's process, as on the board", scope, bare)
        world.board()
        time.sleep(5)  # It loads the pipeline after it starts.
        yield from charts("from a script beside the board", scope, bare)

        def record():
            run = RunRecord(5000)
            return run.run, run.totals, run.files, run.tests, timeline(5000, 5000)

        yield within("One run's cells and timeline", median(lambda: timed(record)), 0.2)
        yield within("`history.runs()`", median(lambda: timed(frames.runs)), 0.2)
        seconds = timed(lambda: world.cli("export", "events", "-o", "events.csv").check_returncode())
        yield Row("`felix export events`, as CSV", f"{seconds:.1f} s", "", True)
