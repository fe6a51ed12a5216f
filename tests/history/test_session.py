import polars as pl
import pytest

import felix
from felix.demo.script import shell
from felix.history import session
from tests.support.stories import story, turn
from tests.support.world import wait_for


def test_time_spent_blocked_is_not_counted_against_a_stage():
    rows = [
        (0, "explore", "stage", 0.0),
        (4, "explore", "cost", 0.25),
        (5, "explore", "blocked", 0.0),
        (900, "explore", "reply", 0.0),
        (1000, "explore", "stage", 0.0),
        (1002, "implement", "stage", 0.0),
        (1009, "implement", "cost", 0.5),
    ]
    events = pl.DataFrame(rows, schema=["at", "stage", "kind", "cost_usd"], orient="row").with_columns(
        cycle=1
    )
    assert session.stages(events).select("stage", "seconds", "cost_usd").rows() == [
        ("explore", 5, 0.25),
        ("explore", 2, 0),
        ("implement", 7, 0.5),
    ]


def test_a_notebook_and_the_cli_both_work_while_the_board_runs(quiet_world):
    world = quiet_world
    world.project()
    world.board()
    world.start(story(implement=[turn(shell("echo started; sleep 600"))]))
    wait_for(lambda: "started" in world.log(1, "output"))
    events = session.SessionFrames(felix.connect()).pull(1)
    assert session.stages(events)["stage"].to_list() == ["prepare", "explore", "write-tests", "implement"]
    assert session.files(events).rows() == [("tests/test_add.py", 5, 0, True)]
    assert session.totals(events)["cost_usd"] == pytest.approx(
        world.cli_json("ticket", "show", 1)["cost_usd"]
    )
