import threading
from pathlib import Path

import pytest

from felix.demo.script import Failure, Wait, shell
from felix.domain.errors import FelixError
from tests.support.stories import EXPLORE, FIX, FIXED, put, story, turn
from tests.support.world import git, wait_for


def held_at_explore(gate):
    return story(explore=[[Wait(gate.is_set), *turn(blocked="That will do.")]])


def test_three_run_at_once_and_the_rest_start_first_in_first_out(world):
    world.project()
    gates = {number: threading.Event() for number in range(1, 6)}
    for number, gate in gates.items():
        world.ticket(held_at_explore(gate), title=f"Ticket {number}")
    for number in (1, 2, 3, 5, 4):
        world.call("move_ticket", id=number, column="in_progress")
    wait_for(lambda: len(world.model.requests) == 3)
    assert [world.show(number)["activity"] for number in gates] == ["running"] * 3 + ["queued"] * 2

    gates[2].set()
    world.when(5, activity="running")
    assert world.show(4)["activity"] == "queued"
    gates[1].set()
    world.when(4, activity="running")


def test_three_tickets_started_at_one_instant_each_get_their_pull_request(world):
    world.project()
    tickets = [world.start(title=f"Fix add {number}") for number in range(3)]
    assert [world.settled(ticket)["proof"] for ticket in tickets] == ["proven"] * 3
    assert len({pull["head"] for pull in world.github.pulls}) == 3


@pytest.mark.slow
def test_a_rate_limit_pauses_the_whole_queue_and_uses_up_no_cycle(world):
    world.project()
    limit = Failure(429, "Rate limited", retry_after=3600)
    first = world.start(story(implement=[[limit, *FIX]]))
    paused = world.when(first, activity="paused")
    assert "rate limit" in paused["pause_reason"]
    assert paused["paused_until"] >= world.model.requests[-1].at + 3600
    second = world.start(title="Another")
    assert world.call("snapshot")["status"]["queue_paused_until"] == paused["paused_until"]
    assert world.show(second)["activity"] == "queued"

    assert world.resume(paused)["cycle"] == 1
    assert world.settled(second)["column"] == "dev_complete"


def running_a_long_command(world):
    world.project()
    ticket_id = world.start(story(implement=[turn(put("calc.py", FIXED), shell("echo started; sleep 600"))]))
    wait_for(lambda: "started" in world.log(ticket_id, "output"))
    return world.show(ticket_id)


@pytest.mark.slow
def test_a_card_dragged_away_stops_keeps_its_work_and_goes_on_later(world):
    ticket = running_a_long_command(world)
    with pytest.raises(FelixError, match="stop it first"):
        world.call("edit_ticket", id=1, title="Other")
    world.call("move_ticket", id=1, column="todo")
    wait_for(lambda: world.events(1, "stopped"), seconds=10)
    assert (world.show(1)["column"], world.branches()) == ("todo", ["main"])
    assert Path(ticket["worktree"], "calc.py").read_text() == FIXED

    world.model.scripts["Fix add"]["implement"] = [turn(), turn()]
    world.call("move_ticket", id=1, column="in_progress")
    assert (world.settled(1)["proof"], world.show(1)["cycle"]) == ("proven", 1)
    assert len(world.prompts("explore")) == len(world.prompts("write-tests")) == 1


@pytest.mark.slow
def test_cancelling_a_running_ticket_saves_its_work_and_removes_the_worktree(world):
    ticket = running_a_long_command(world)
    cancelled = world.call("cancel_ticket", id=1)
    assert (cancelled["column"], cancelled["cancelled"], cancelled["worktree"]) == ("done", True, None)
    assert not Path(ticket["worktree"]).exists()
    clone = world.home.workspace / "calc/repo-main"
    assert git(clone, "show", "refs/felix/tickets/1/run-1:calc.py") == FIXED.strip()
    assert len(git(clone, "worktree", "list").splitlines()) == 1

    world.model.scripts["Fix add"]["implement"] = [turn(), turn()]
    world.call("move_ticket", id=1, column="in_progress")
    assert (world.settled(1)["proof"], world.show(1)["cancelled"]) == ("proven", False)


def test_done_removes_the_worktree_after_saving_what_a_person_left_in_it(world):
    world.project()
    worktree = Path(world.run()["worktree"])
    (worktree / "idea.txt").write_text("by hand")
    world.call("move_ticket", id=1, column="in_review")
    assert world.call("move_ticket", id=1, column="done")["worktree"] is None
    assert not worktree.exists()
    assert (
        git(world.home.workspace / "calc/repo-main", "show", "refs/felix/tickets/1/run-1:idea.txt")
        == "by hand"
    )


@pytest.mark.slow
def test_a_finished_ticket_started_again_costs_nothing_and_keeps_its_one_pull_request(world):
    world.project()
    first = world.run(story(explore=[EXPLORE]))
    world.call("move_ticket", id=1, column="in_progress")
    again = world.settled(1)
    assert (again["column"], again["cost_usd"], again["pr_url"]) == (
        "dev_complete",
        first["cost_usd"],
        first["pr_url"],
    )
    assert len(world.github.pulls) == 1


def test_putting_a_rate_limited_ticket_aside_frees_the_queue(world):
    world.project()
    world.when(world.start(story(explore=[[Failure(429, retry_after=3600)]])), activity="paused")
    second = world.start(story(explore=[turn(blocked="I ran.")]), title="Second")
    world.call("move_ticket", id=1, column="backlog")
    assert world.settled(second)["blocked_reason"] == "I ran."
