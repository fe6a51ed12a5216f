import os
import random
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

from felix.domain.columns import Column
from felix.domain.tickets import Ticket
from felix.store.store import Store
from tests.support.world import World

REPEATS = 5
SEED = int(os.environ.get("FELIX_BENCHMARK_SEED") or random.randrange(10**6))
WORDS = (
    "fix",
    "cart",
    "price",
    "login",
    "slow",
    "export",
    "the",
    "when",
    "empty",
    "report",
    "retry",
    "header",
)


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str
    share: float  # Of what the target allows.


def within(work, seconds, target):
    return Row(work, f"{seconds * 1000:,.0f} ms", f"{target * 1000:,.0f} ms", seconds / target)


def median(measure, repeats=REPEATS):
    return statistics.median(measure() for _ in range(repeats))


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def idle(what, board):
    process = psutil.Process(board.pid)
    time.sleep(15)  # Until closed tabs' sessions have ended, and the database has settled.
    load_percent, megabytes = process.cpu_percent(10), process.memory_info().rss / 1e6
    return Row(
        what,
        f"{megabytes:.0f} MB, {load_percent:.1f}% of a core",
        "250 MB, 1%",
        max(megabytes / 250, load_percent),
    )


@contextmanager
def scratch_world(tickets=0):
    """The tests' stand-ins and a project, with seeded tickets spread over the columns that run nothing."""
    with (
        tempfile.TemporaryDirectory() as root,
        World(Path(root).resolve()) as world,
        mock.patch.dict(os.environ, world.environment, clear=True),
    ):
        world.project()
        chance = random.Random(SEED)
        rows = [
            Ticket(
                id=number,
                project="calc",
                title=" ".join(chance.choices(WORDS, k=chance.randint(3, 9))),
                description=" ".join(chance.choices(WORDS, k=chance.randint(20, 200))),
                column=chance.choice([Column.BACKLOG, Column.TODO, Column.DEV_COMPLETE, Column.DONE]),
                position=number,
            )
            for number in range(1, tickets + 1)
        ]
        with closing(Store(world.home.database).database) as database:
            database.insert("tickets", rows)
        try:
            yield world
        finally:
            world.close()
