import shutil
import threading
import time
from pathlib import Path

import pytest

from felix.demo.script import Wait
from tests.support.stories import APPROVE, BUGGY, FIX, FIXED, IDLE, WRITE_TESTS, put, story, turn
from tests.support.world import SLUG, descendants, is_alive, wait_for


def kill(board):
    children = descendants(board)
    board.kill()
    board.wait()
    wait_for(lambda: not any(map(is_alive, children)), seconds=10)


@pytest.mark.slow
def test_a_run_killed_in_cycle_2_resumes_in_cycle_2(quiet_world):
    world, gate = quiet_world, threading.Event()
    world.project()
    board = world.board()
    world.start(story(implement=[IDLE, [Wait(gate.is_set), *FIX]]))
    wait_for(lambda: len(world.prompts("implement")) == 2)
    kill(board)
    gate.set()
    world.board()
    ticket = world.settled(1)
    assert (ticket["proof"], ticket["cycle"], len(world.github.pulls)) == ("proven", 2, 1)
    assert [len(world.prompts(stage)) for stage in ("explore", "write-tests", "review")] == [1, 1, 1]


@pytest.mark.slow
def test_a_run_killed_between_push_and_pull_request_opens_one(quiet_world):
    world, pushed, killed = quiet_world, threading.Event(), threading.Event()
    world.project()
    world.github.before["POST pulls"] = lambda: pushed.set() or killed.wait(60)
    board = world.board()
    world.start()
    pushed.wait(60)
    kill(board)
    killed.set()
    wait_for(lambda: world.github.pulls)
    requests = len(world.model.requests)
    world.board()
    assert world.settled(1)["pr_url"].endswith("/pull/1")
    assert (len(world.github.pulls), len(world.model.requests)) == (1, requests)


@pytest.mark.slow
def test_a_kill_leaves_no_git_waiting_on_a_silent_remote(quiet_world):
    world, pushing, killed = quiet_world, threading.Event(), threading.Event()
    world.project()
    world.github.before["push"] = lambda: pushing.set() or killed.wait(60)
    board = world.board()
    world.start()
    pushing.wait(60)
    assert any("git" in process.name() for process in descendants(board))
    kill(board)
    killed.set()


@pytest.mark.parametrize(
    "fate", [Path.unlink, lambda path: path.write_text('{"type":"queue')], ids=["gone", "cut short"]
)
def test_when_the_transcript_is_lost_a_fresh_agent_starts_from_the_context_files(world, fate):
    world.project()
    ticket = world.run(story(implement=[turn(blocked="Which way?"), FIX]))
    fate(next(world.home.data.glob("claude/projects/*/*.jsonl")))
    assert world.resume(ticket, reply="Add them.")["proof"] == "proven"
    assert "A fresh agent starts from the context files." in world.log(1, "note")
    for part in (
        "# Ticket 1: Fix add",
        "`add` in calc.py subtracts.",
        "tests/test_add.py::test_add",
        "Add them.",
    ):
        assert part in world.prompts("implement")[1]


def test_a_deleted_worktree_is_rebuilt_from_the_last_checkpoint(world):
    world.project()
    ticket = world.run(story(review=[turn(blocked="Is this wanted?"), APPROVE]))
    shutil.rmtree(ticket["worktree"])
    assert world.pushed(world.resume(ticket), "calc.py") == FIXED.strip()
    assert len(world.prompts("implement")) == 1


@pytest.mark.slow
def test_a_persons_commits_on_the_branch_are_merged_in_and_never_pushed_over(world):
    world.project()
    ticket = world.run()
    world.script("revise", turn(put("more.py", "MORE = 1\n")))
    first = world.push({"first.txt": "1"}, ticket["branch"])
    during = []
    world.github.before["push"] = lambda: (
        during or during.append(world.push({"second.txt": "2"}, ticket["branch"]))
    )
    assert world.resume(ticket, reply="One more thing.")["proof"] == "proven"
    assert {first, *during} <= set(world.github.git(SLUG, "rev-list", ticket["branch"]).split())
    assert {"first.txt", "second.txt", "more.py"} <= set(world.pushed_files(ticket))
    assert len(world.github.pulls) == 1


def test_a_base_that_moved_is_merged_in_and_its_conflicts_go_to_the_agent(world):
    world.project()
    theirs = {
        "calc.py": BUGGY.replace("a - b", "b - a"),
        "tests/test_calc.py": "def test_renamed():\n    pass\n",
    }
    tips = []
    moves = Wait(lambda: tips or tips.append(world.push(theirs)))
    ticket = world.run(story(write_tests=[[moves, *WRITE_TESTS]], implement=[FIX, FIX]))
    assert "conflict markers remain in calc.py" in world.prompts("implement")[1]
    assert (ticket["proof"], world.github.git(SLUG, "rev-parse", f"{ticket['branch']}^@")) == (
        "proven",
        tips[0],
    )


@pytest.mark.slow
def test_github_being_down_pauses_a_finished_run_which_then_publishes_by_itself(world):
    world.project()
    world.github.failures = {"push": [503], "POST pulls": [502]}
    ticket_id = world.start()
    assert world.when(ticket_id, activity="paused")["paused_until"] > time.time() - 60
    ticket = world.settled(ticket_id)
    assert (ticket["proof"], len(world.github.pulls), len(world.prompts("review"))) == ("proven", 1, 1)
    assert len(world.events(1, "paused")) == 2


def test_a_card_dragged_away_during_its_push_pushes_nothing(world):
    pushing, moved = threading.Event(), threading.Event()
    world.project()
    world.github.before["push"] = lambda: pushing.set() or moved.wait(60)
    world.start()
    pushing.wait(60)
    ticket = world.call("move_ticket", id=1, column="backlog")
    wait_for(lambda: world.events(1, "stopped"), seconds=10)
    moved.set()
    assert (world.branches(), world.github.pulls) == (["main"], [])
    assert Path(ticket["worktree"], "calc.py").read_text() == FIXED
