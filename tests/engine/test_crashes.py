"""`kill -9` at seeded random moments. FELIX_TEST_KILLS sets how many, and FELIX_TEST_SEED which."""

import os
import random
import signal
import time
from collections import Counter

import psutil
import pytest

from felix.demo.script import shell
from tests.support.stories import APPROVE, EXPLORE, FIXED, WRITE_TESTS, put, story, turn
from tests.support.world import SLUG, is_alive, wait_for

KILLS = int(os.environ.get("FELIX_TEST_KILLS", "6"))
SEED = int(os.environ.get("FELIX_TEST_SEED", "1"))
TICKETS_AT_ONCE = 2
LINES_OF_A_RUN = 70
STAGES = {
    "explorer.md": "explore",
    "test-files.md": "write-tests",
    "implementation.md": "implement",
    "review-result.md": "review",
}


def patient_script():
    """A reply can be lost with the process, so the model is ready to give each turn again."""
    writes = turn(
        put("tests/test_add.py", WRITE_TESTS[0][0]["input"]["content"]),
        tests=WRITE_TESTS[1][0]["input"]["tests"],
    )
    fixes = turn(put("calc.py", FIXED), shell("setsid sleep 600 & sleep 0.1"))
    return story(*([each] * 50 for each in (EXPLORE, writes, fixes, APPROVE)))


def processes_of(world):
    """Whatever names this test's directory, even once its parent is dead."""
    fields = ["cmdline", "cwd", "environ"]
    own = {os.getpid(), *(each.pid for each in psutil.Process().children(recursive=True))}
    return [
        each
        for each in psutil.process_iter(fields)
        if each.pid not in own and str(world.root) in str(each.info) and is_alive(each)
    ]


@pytest.mark.slow
@pytest.mark.timeout(300 + 15 * KILLS)
def test_a_kill_at_any_moment_loses_nothing(quiet_world):
    world, chance = quiet_world, random.Random(SEED)
    world.project()
    tickets, going, finished_at, killed_in = [], [], {}, Counter()
    kills = survivors = 0
    while kills < KILLS:
        while len(going) < TICKETS_AT_ONCE:
            tickets.append(world.ticket(patient_script(), title=f"Fix add {len(tickets)}"))
            going.append(tickets[-1])
        runner = world.spawn("felix", "ticket", "run", *going)
        # Counted in lines of its log, so that the moments spread over every stage on any machine.
        lines = chance.randint(1, LINES_OF_A_RUN)
        wait_for(lambda r=runner, lines=lines: r.output().count("\n") >= lines or r.poll() is not None)
        time.sleep(chance.uniform(0, 0.3))
        runner.kill()
        kills += runner.wait() == -signal.SIGKILL
        try:
            wait_for(lambda: not processes_of(world), seconds=5)
        except AssertionError:
            for survivor in processes_of(world):
                survivors += 1
                survivor.kill()

        shown = [world.show(each) for each in going]
        for ticket in shown:
            killed_in[ticket["stage"] or "none"] += 1
            reported = {event["stage"] for event in world.events(ticket["id"], "report")}
            for stage in reported | {STAGES[name] for name in ticket["handoff"]}:
                finished_at.setdefault((ticket["title"], stage), time.time())
        going = [ticket["id"] for ticket in shown if ticket["column"] in ("backlog", "in_progress")]
    if going:
        world.cli("ticket", "run", *going)

    ended = [world.show(each) for each in tickets]
    lost = [
        each for each in ended if each["proof"] != "proven" or world.pushed(each, "calc.py") != FIXED.strip()
    ]
    repeated = {
        (each.title, each.stage)
        for each in world.model.requests
        if each.at > finished_at.get((each.title, each.stage), each.at)
    }
    duplicates = len(world.github.pulls) - len({pull["head"] for pull in world.github.pulls})
    duplicates += len(world.github.git(SLUG, "branch", "--list", "felix/*").split()) - len(ended) + len(lost)
    print(f"{KILLS} kills, {len(tickets)} tickets, interrupted in {dict(killed_in)}")
    print(
        f"lost {len(lost)}, repeated {len(repeated)}, duplicate PRs {duplicates}, surviving "
        f"processes {survivors}"
    )
    assert ([each["blocked_reason"] for each in lost], repeated, duplicates, survivors) == ([], set(), 0, 0)
