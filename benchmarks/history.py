"""History's charts and its report, over 10,000 runs and 5 million events, and over a tenth of that."""

import shutil
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from datetime import date
from functools import partial

import duckdb

from benchmarks.common import SEED, Row, idle, median, scratch_world, timed, within
from felix.client.shared import hosting
from felix.demo.past import add_synthetic_past
from felix.history import frames, overview
from felix.history.questions import QUESTIONS
from felix.history.record import RunRecord
from felix.history.scope import Scope
from felix.store.store import Store
from tests.support.browser import chromium

WRITTEN_RUNS = 250
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def fill(world, runs):
    """The demo's made-up runs, made busier, then copied further and further back in time."""
    with closing((store := Store(world.home.database)).database) as database:
        add_synthetic_past(store, WRITTEN_RUNS, seed=SEED, busyness=18)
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
    return Row(what, f"{seconds:.1f} s, {peaks[0]:.2f} GB", "5 s, 1 GB", max(seconds / 5, peaks[0]))


@contextmanager
def bare_duckdb(world):
    """Copies of the same files, with nothing but DuckDB."""
    for name in ("felix.duckdb", "history-cache.duckdb"):
        shutil.copy(world.home.data / name, world.root / name)
    with duckdb.connect(world.root / "felix.duckdb", read_only=True) as bare:
        bare.execute(f"ATTACH '{world.root}/history-cache.duckdb' AS history (READ_ONLY); USE history.views")
        yield bare


def charts(where, scope, database):
    ours, bare = {}, {}
    for key, question in QUESTIONS.items():
        with_felix = partial(question.answer, scope)
        alone = partial(database.execute, question.query(scope), scope.parameters)
        # In turns, so that the machine's noise falls on both.
        pairs = [(timed(with_felix), timed(lambda alone=alone: alone().fetchall())) for _ in range(15)]
        ours[key], bare[key] = map(statistics.median, zip(*pairs, strict=True))
    slowest, furthest = max(ours, key=ours.get), max(ours, key=lambda key: ours[key] / bare[key])
    yield within(f"The slowest of the {len(ours)} charts' queries, {where}", ours[slowest], 0.2)
    ratio, together = ours[furthest] / bare[furthest], sum(ours.values()) / sum(bare.values())
    measured = (
        f"{ours[furthest] * 1000:.1f} ms against {bare[furthest] * 1000:.1f} ms ({ratio:.1f}×); all "
        f"together {together:.1f}×"
    )
    yield Row("The one furthest from bare DuckDB", measured, "2×", ratio / 2)


def notebooks_and_backup(world, link, runs):
    def opening(page, path, selector):
        page.goto("about:blank")
        return timed(
            lambda: (page.goto(link.replace("/#", f"{path}#")), page.locator(selector).first.wait_for())
        )

    with chromium() as context:
        page = context.new_page()
        for name, path, selector in (
            ("history", "/history/", "[data-chart] canvas"),
            ("run", f"/run/?run={runs // 2}", ".event"),
        ):
            seconds = median(partial(opening, page, path, selector), 3)
            yield within(f"The {name} notebook opens, {runs:,} runs", seconds, 3)
    seconds = timed(lambda: world.cli("backup", "backup.zip").check_returncode())
    yield within(f"`felix backup`, {runs:,} runs", seconds, runs / 500)


def measure():
    with scratch_world() as world:
        fill(world, 1000)
        yield report(world, "A report over 1,000 runs, the first time")
        yield from notebooks_and_backup(world, world.board().link, 1000)
    with scratch_world() as world:
        events = fill(world, 10_000)
        yield report(
            world, f"A report over 10,000 runs and {events / 1e6:.1f} million events, the first time"
        )
        yield report(world, "The same, once the facts are cached")
        scope = Scope(overview.choices()["first_day"], date.today())
        bare = world.enter_context(bare_duckdb(world))
        with hosting():
            yield from charts("in the owner's process, as on the board", scope, bare)
        board = world.board()
        time.sleep(5)  # It loads the pipeline after it starts.
        yield from charts("from a script beside the board", scope, bare)

        def record():
            run = RunRecord(5000)
            return run.run, run.summary, run.tests, world.call("show_timeline", ticket=5000)

        yield within("One run's cells and timeline", median(lambda: timed(record)), 0.2)
        yield within("`history.runs()`", median(lambda: timed(frames.runs)), 0.2)
        seconds = timed(lambda: world.cli("export", "events", "-o", "events.csv").check_returncode())
        yield Row("`felix export events`, as CSV", f"{seconds:.1f} s", "10 s", seconds / 10)
        yield idle("Idle server, after those queries and that export", board)
        yield from notebooks_and_backup(world, board.link, 10_000)
