"""An agent's CLI starts beside the commands before its stage, and that must change nothing else."""

from pathlib import Path

import psutil

from tests.support.world import wait_for

WAITING = "echo waiting; until rm go 2>/dev/null; do sleep 0.05; done"


def clis():
    return [each for each in psutil.Process().children() if each.name() == "claude"]


def held_in_setup(world, setup):
    world.project(setup=setup)
    ticket = world.start()
    wait_for(lambda: "waiting" in world.log(ticket, "output") and clis())
    return ticket, Path(world.show(ticket)["worktree"]) / "go"


def test_a_model_that_is_chosen_during_setup_is_the_one_that_works(world):
    ticket, go = held_in_setup(world, WAITING)
    world.call("choose_for_ticket", id=ticket, changes={"model": "claude-chosen"})
    go.touch()
    assert world.settled(ticket)["proof"] == "proven"
    assert {request.body["model"] for request in world.model.requests} == {"claude-chosen"}
    assert clis() == []


def test_a_failed_setup_leaves_no_cli_and_costs_nothing(world):
    ticket, go = held_in_setup(world, f"{WAITING}; false")
    go.touch()
    assert world.settled(ticket)["blocked_kind"] == "setup"
    assert (clis(), world.model.requests) == ([], [])
