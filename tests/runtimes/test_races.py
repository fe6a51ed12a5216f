"""Best of several."""

import threading
from datetime import date, timedelta
from pathlib import Path

import pytest

from felix import history
from felix.demo.script import Wait, shell
from felix.domain.errors import FelixError
from felix.history.questions import QUESTIONS
from felix.history.scope import Scope
from tests.support.runtimes import provide, slow
from tests.support.stories import BUGGY, FIX, FIXED, IDLE, NEW_TEST, commented, put, racing, story, turn
from tests.support.world import wait_for


def standings(world):
    return {each["model"]: each["standing"] for each in world.call("show_race", id=1)["entrants"]}


@pytest.mark.slow
def test_three_race_side_by_side_on_the_same_tests_and_the_user_picks(world):
    provide(world)
    world.project()
    together = Wait(lambda: len(world.prompts("implement")) >= 3)
    cheats = turn(shell("echo > tests/test_add.py"))
    racing(
        world,
        {
            "m-long": [[together, *turn(commented("Long."))]],
            "codex:gpt-x": [[together, *FIX]],
            "m-idle": [[together, *cheats], IDLE, IDLE],
        },
    )
    ticket = world.when(1, activity="approval")

    assert (ticket["stage"], ticket["needs"], world.github.pulls) == ("race", "approval", [])
    assert [each["id"] for each in world.call("list_tickets")] == [1]
    assert len(world.prompts("explore")) == len(world.prompts("write-tests")) == 1
    long, codex, idle = world.call("show_race", id=1)["entrants"]
    assert [each["standing"] for each in (long, codex, idle)] == ["passed", "passed", "blocked"]
    assert "+# Long." in long["diff"] and "test_add" not in long["diff"] and idle["diff"] == ""
    assert long["evidence"]["proof"] == "proven" and long["seconds"] > 0 and codex["unpriced_tokens"] > 0
    assert len({world.show(each)["worktree"] for each in (1, 2, 3, 4)}) == 4
    with pytest.raises(FelixError, match="entrant in the race of ticket 1"):
        world.call("move_ticket", id=2, column="done")
    with pytest.raises(FelixError, match=r"2 \(m-long\), 3"):
        world.call("pick_winner", id=1, entrant="m-other")

    assert "at an unknown price" in world.cli("ticket", "race", 1).stdout
    assert world.cli("ticket", "pick", 1, "m-long").returncode == 0
    ticket = world.settled(1)
    assert (ticket["proof"], world.branches()) == ("proven", [ticket["branch"], "main"])
    assert (
        "# Long." in world.pushed(ticket, "calc.py")
        and world.pushed(ticket, "tests/test_add.py") == NEW_TEST.strip()
    )
    assert (
        len(world.prompts("review")) == 2 and "Best of 3: m-long was taken" in world.github.pulls[0]["body"]
    )
    assert [path.name for path in Path(ticket["worktree"]).parent.iterdir()] == ["1"]
    assert ticket["cost_usd"] == pytest.approx(history.turns()["cost_usd"].sum(), abs=1e-5)
    assert history.races(project="calc").select("model", "passed", "won").rows() == [
        ("m-long", True, True),
        ("codex:gpt-x", True, False),
        ("m-idle", False, False),
    ]
    wins = QUESTIONS["race-wins"].answer(Scope(date.today() - timedelta(1), date.today(), project="calc"))
    assert dict(wins.select("name", "label").rows())["m-long"] == "100% (1 of 1)"


@pytest.mark.slow
def test_an_entrants_own_name_picks_it_though_another_shares_that_runtime(world):
    world.project()
    world.start(story(implement=[FIX] * 2), race=["m-one", "claude"])
    world.when(1, activity="approval")
    world.call("pick_winner", id=1, entrant="claude")
    assert world.call("show_race", id=1)["winner"] == 3


@slow
def test_felix_takes_the_cheapest_that_passes_review_with_no_board(quiet_world):
    world = quiet_world
    provide(world)
    world.project()
    wasteful = turn(*[shell("true")] * 5, commented("Dear."))
    entrants = {"m-dear": [wasteful], "m-cheap": [turn(commented("Cheap."))], "codex:gpt-x": [FIX]}
    racing(world, entrants, start=False, takes_cheapest=True)
    run = world.cli("ticket", "run", 1)

    assert run.returncode == 0, run.stdout
    assert "# Cheap." in world.pushed(world.show(1), "calc.py")
    assert "m-cheap was taken, as the cheapest to pass of those whose cost is known" in run.stdout
    assert "[3] " in run.stdout and world.show(1)["stage_models"]["revise"] == "m-cheap"


@slow
def test_a_race_stops_and_goes_on_with_its_ticket_and_outlives_a_kill(quiet_world):
    world, released = quiet_world, threading.Event()
    world.project()
    held = [[put("calc.py", FIXED)], Wait(released.is_set), *IDLE]
    racing(world, {"m-quick": [FIX], "m-slow": [held, IDLE]}, start=False)
    runner = world.spawn("felix", "ticket", "run", 1)
    wait_for(
        lambda: world.prompts("review") and standings(world) == {"m-quick": "passed", "m-slow": "running"}
    )
    runner.kill()
    runner.wait()

    world.start_engine()
    world.when(3, activity="running")
    world.call("cancel_ticket", id=1)
    assert standings(world) == {"m-quick": "passed", "m-slow": "stopped"}
    assert world.show(1)["cost_usd"] == pytest.approx(history.turns()["cost_usd"].sum(), abs=1e-5)
    assert not list((world.home.workspace / "calc/worktrees").iterdir())

    world.call("move_ticket", id=1, column="in_progress")
    world.when(3, activity="running")
    world.call("pause_ticket", id=1)
    world.settled(3)
    released.set()
    world.call("resume_ticket", id=1)
    world.when(1, activity="approval")
    assert standings(world) == {"m-quick": "passed", "m-slow": "passed"}
    assert len([each for each in world.model.requests if each.body["model"] == "m-quick"]) == 2
    world.call("pick_winner", id=1, entrant=3)
    assert world.settled(1)["proof"] == "proven"


@slow
def test_a_race_that_nobody_wins_blocks_and_a_reply_reaches_all(world):
    world.project()
    objects = turn(wrong_test="5 should be 6.")
    racing(
        world,
        {"m-one": [objects, FIX], "m-two": [turn(blocked="Which file?"), turn(blocked="Still lost.")]},
        takes_cheapest=True,
    )
    ticket = world.settled(1)
    assert ticket["blocked_kind"] == "race" and world.github.pulls == []
    assert (
        "m-one: It finds a locked test wrong" in ticket["blocked_reason"]
        and "m-two: Which file?" in ticket["blocked_reason"]
    )
    with pytest.raises(FelixError, match="Pick one"):
        world.call("publish_draft", id=1)

    assert world.resume(ticket, reply="The test is right. See calc.py.")["proof"] == "proven"
    assert sum("The test is right." in each for each in world.prompts("implement")) == 2
    assert "m-one was taken, as the only one to pass" in world.log(1)


@slow
def test_an_edit_calls_a_race_off_and_a_blocked_entrant_can_go_on_alone(world):
    world.project()
    stuck = turn(put("calc.py", f"{BUGGY}# Begun.\n"), blocked="Stuck.")
    racing(
        world, {"m-one": [stuck, stuck, turn(shell("sed -i 's/a - b/a + b/' calc.py"))], "m-two": [FIX, FIX]}
    )
    world.when(1, activity="approval")
    world.call("edit_ticket", id=1, description="Mind negative numbers.")
    wait_for(lambda: len(world.prompts("implement")) == 4)
    world.when(1, activity="approval")
    assert [each["id"] for each in world.call("show_race", id=1)["entrants"]] == [4, 5]
    assert "called off" in world.log(1) and "Mind negative numbers." in world.prompts("implement")[-1]

    world.call("pick_winner", id=1, entrant="m-one")
    ticket = world.settled(1)
    assert ticket["proof"] == "proven" and "# Begun." in world.pushed(ticket, "calc.py")
    assert history.races()["won"].to_list() == [None, None, True, False]
    with pytest.raises(FelixError, match="past the point"):
        world.call("choose_for_ticket", id=1, changes={"race": ["a", "b"]})
    with pytest.raises(FelixError, match="two or three"):
        world.ticket(race=["a"])


@slow
def test_the_entrants_share_their_tickets_cap(world):
    world.project()
    world.model.tokens_per_reply = 10_000
    endless = [turn(*[shell("true")] * 100)]
    world.call("edit_settings", changes={"ticket_cap_usd": 1})
    racing(world, {"m-one": endless, "m-two": endless})
    ticket = world.settled(1)
    assert ticket["blocked_reason"].count("its part of the race") == 2
    assert 1 <= ticket["cost_usd"] <= 1.2
