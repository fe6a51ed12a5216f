import itertools
import random
import subprocess
import sys
from dataclasses import replace

from benchmarks.common import SEED, WORDS, median, scratch_world, timed, within

BARE_LISTING = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('FROM tickets').fetchall()"


def backlog(path, rows, batch):
    """Every tenth row begins a new line of dependencies."""
    chance = random.Random(SEED + batch)
    lines = [
        f"B{batch}-{row},{' '.join(chance.choices(WORDS, k=6))},{' '.join(chance.choices(WORDS, k=80))},"
        + (f"B{batch}-{row - 1}" if row % 10 else "")
        for row in range(rows)
    ]
    path.write_text("\n".join(["Key,Title,Description,After", *lines]))
    return path


def measure():
    with scratch_world(5000) as world:

        def seconds(*arguments):
            return median(lambda: timed(lambda: world.cli(*arguments).check_returncode()))

        yield within("`felix --help`", seconds("--help"), 0.2)
        listing = within("`felix ticket list`, 5,000 tickets, no board", seconds("ticket", "list"), 0.5)
        bare = [sys.executable, "-c", BARE_LISTING, world.home.database]
        floor = median(lambda: timed(lambda: subprocess.run(bare, check=True)))
        yield replace(listing, measured=f"{listing.measured}; a bare DuckDB script {floor * 1000:.0f} ms")
        world.board()
        yield within("The same beside a board", seconds("ticket", "list"), 0.5)

        batches = itertools.count()

        def importing(rows):
            file = backlog(world.user_home / "backlog.csv", rows, next(batches))
            return timed(lambda: world.cli("ticket", "import", file).check_returncode())

        yield within("`felix ticket import`, 500 rows", median(lambda: importing(500), 3), 1)
        yield within("The same, 5,000 rows", median(lambda: importing(5000), 3), 5)
