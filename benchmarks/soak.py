"""300 tickets through one board, each to a pull request and then merged. What does the board hold on to?"""

import os
import subprocess
import time

import psutil

from benchmarks.common import Row, scratch_world
from tests.support.stories import story
from tests.support.world import wait_for

TICKETS = int(os.environ.get("FELIX_BENCHMARK_SOAK", "300"))
WAVE = 30
# What the history keeps is meant to grow.
KEPT_KILOBYTES_A_TICKET = 100


def wave(world, first):
    ids = [world.ticket(story(), f"Fix add {number}") for number in range(first, first + WAVE)]
    began = time.monotonic()
    world.call("move_tickets", ids=ids, column="in_progress")
    while world.call("list_tickets", active=True, brief=True):
        time.sleep(0.5)
    seconds = time.monotonic() - began
    assert len(world.call("list_tickets", column="dev_complete", brief=True)) == WAVE
    for pull in world.github.pulls[-WAVE:]:
        # The base stays as it is, so that every ticket has the same bug to fix.
        pull.update(state="closed", merged="squash", last_commit=pull["talk"].head)
    world.call("check_pulls")
    assert not world.call("list_tickets", column="dev_complete", brief=True)
    world.model.requests.clear()
    return seconds


def kilobytes(path):
    return int(subprocess.check_output(["du", "-sk", "--apparent-size", path]).split()[0])


def levels(world, board):
    wait_for(lambda: len(board.children(recursive=True)) <= 1)
    time.sleep(25)  # Until the database has settled, and idle connections and their threads have ended.
    project = world.home.workspace / "calc"
    return {
        "memory": board.memory_info().rss / 1e6,
        "Threads": board.num_threads(),
        "File descriptors": board.num_fds(),
        "Child processes": len(board.children(recursive=True)),
        "Worktrees and their private files": sum(
            len(list((project / name).iterdir())) for name in ("worktrees", "private")
        ),
        "disk": kilobytes(world.home.data),
    }


def measure():
    with scratch_world() as world:
        board = psutil.Process(world.board().pid)
        times = [wave(world, 0)]
        first = levels(world, board)
        times += [wave(world, number) for number in range(WAVE, TICKETS, WAVE)]
        last = levels(world, board)
    before, after = first.pop("memory"), last.pop("memory")
    yield Row(
        f"Memory after {WAVE} tickets, and after {TICKETS}",
        f"{before:.0f} MB, {after:.0f} MB",
        "10% more",
        after / before / 1.1,
    )
    each = (last.pop("disk") - first.pop("disk")) / (TICKETS - WAVE)
    for name, level in first.items():
        yield Row(name, f"{level}, {last[name]}", "no more", last[name] / max(level, 0.5))
    yield Row(
        "Disk that a finished ticket keeps",
        f"{each:.0f} KB",
        f"{KEPT_KILOBYTES_A_TICKET} KB",
        each / KEPT_KILOBYTES_A_TICKET,
    )
    yield Row(
        f"The first {WAVE} tickets, and the last",
        f"{times[0]:.0f} s, {times[-1]:.0f} s",
        "20% more",
        times[-1] / times[0] / 1.2,
    )
