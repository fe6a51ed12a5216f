import json
import os
import signal
import threading
from pathlib import Path

import pytest

from felix.demo.model import KEY
from felix.demo.script import Wait, say, shell
from tests.support.stories import EXPLORE, IDLE, NAMED, PYTEST, story, turn
from tests.support.world import SLUG, descendants, is_alive, wait_for

PROMISED_FIELDS = {
    "id",
    "title",
    "column",
    "stage",
    "blocked_reason",
    "branch",
    "worktree",
    "pr_url",
    "cost_usd",
}


@pytest.mark.parametrize("with_board", [False, True], ids=["alone", "beside a board"])
def test_a_ticket_goes_from_the_command_line_to_a_pull_request(quiet_world, with_board):
    world = quiet_world
    if with_board:
        world.board()
    world.model.scripts["Fix add"] = story(
        explore=[turn([say("Looking \x1b]52;c;x\x07around."), shell("ls")])]
    )
    url = world.github.host(SLUG, world.checkout())
    assert world.cli_json("project", "add", "calc", url, "--test", PYTEST)["branch"] == "main"
    added = world.cli_json(
        "ticket", "add", "Fix add", "-d", "It subtracts.", "-c", "It adds", "--kind", "Change"
    )
    assert added.keys() >= PROMISED_FIELDS
    assert world.cli_json("ticket", "move", 1, "To Do")["column"] == "todo"

    run = world.cli("ticket", "run", 1)
    assert (run.returncode, run.stderr) == (0, "")
    for part in ("── explore", "$ ls", "calc.py", "Red:", "Green.", f"{SLUG}/pull/1"):
        assert part in run.stdout
    assert "\x1b" not in run.stdout
    [listed] = world.cli_json("ticket", "list")
    assert (listed.keys() >= PROMISED_FIELDS, listed["column"]) == (True, "dev_complete")
    assert f"{NAMED}: failed → passed" in world.cli("ticket", "show", 1).stdout
    assert world.cli_json("ticket", "log", 1)[-1]["kind"] == "published"

    assert world.cli_json("ticket", "move", 1, "done")["worktree"] is None
    assert not Path(listed["worktree"]).exists()


@pytest.mark.slow
def test_run_exits_1_if_any_ticket_blocks_and_runs_only_those_named(quiet_world):
    world = quiet_world
    world.project()
    for script, title in (
        (story(), "Good"),
        (story(implement=[IDLE] * 3), "Bad"),
        (story(), "Not asked for"),
    ):
        world.ticket(script, title=title)
    assert "nothing is running it" in world.cli("ticket", "move", 3, "in_progress").stderr

    run = world.cli("ticket", "run", 1, 2, "--json")
    assert run.returncode == 1
    assert [ticket["column"] for ticket in json.loads(run.stdout)] == ["dev_complete", "blocked"]
    assert world.show(3)["activity"] == "queued"
    assert world.cli("ticket", "log", 2).stdout.rstrip().endswith("publish as a draft.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ticket", "add", ""], "The title is empty"),
        (["ticket", "add", "\udcff"], "not valid UTF-8"),
        (["ticket", "add", "x", "--project", "nope"], "no project named 'nope'"),
        (["ticket", "show", "7"], "There is no ticket 7"),
        (["ticket", "show", "9" * 30], "id: Input should be less than"),
        (["ticket", "run", "1", "7"], "There is no ticket 7"),
        (["ticket", "move", "1", "blocked"], "Only Felix"),
        (["ticket", "move", "1", "finished"], "'finished' is not one of 'backlog'"),
        (["project", "add", "far", "http://127.0.0.1:9/a/b"], "Could not clone"),
        (["project", "add", "calc", "."], "already a project named 'calc'"),
        (["project", "edit", "calc", "--branch", "gone"], "branch named 'gone'"),
        (["project", "edit", "calc", "--read", "/no/such/place"], "Cannot grant /no/such/place"),
        (["keys", "set", "anthropic"], "cannot be a key"),
        (["tikcet"], "Did you mean `felix ticket`?"),
    ],
)
def test_bad_input_names_its_cause_with_no_traceback(quiet_world, arguments, message):
    quiet_world.project()
    before = quiet_world.show(quiet_world.ticket())
    run = quiet_world.cli(*arguments)
    assert (run.returncode != 0, run.stdout) == (True, "")
    assert message in run.stderr
    assert "Traceback" not in run.stderr
    assert [before["column"]] == [ticket["column"] for ticket in quiet_world.call("list_tickets")]


@pytest.mark.slow
def test_keys_settings_and_projects_are_managed_without_the_board(quiet_world):
    world = quiet_world
    assert "saved" in world.cli("keys", "set", "anthropic", stdin=f"{KEY}\n").stdout
    assert world.cli_json("settings", "--model", "scripted")["model"] == "scripted"
    world.checkout()
    world.cli_json("project", "add", "calc", "user/code/calc", "--lint", "true", "--env", "SEED")
    project = world.cli_json("project", "edit", "calc", "--test", PYTEST, "--setup", "")
    assert [(check["role"], check["command"]) for check in project["checks"]] == [
        ("tests", PYTEST),
        ("lint", "true"),
    ]
    assert (project["setup"], project["grants"]["env"]) == ("", ["SEED"])
    assert world.cli("ticket", "run", world.ticket()).returncode == 0
    assert {request.body["model"] for request in world.model.requests} == {"scripted"}


@pytest.mark.slow
def test_ctrl_c_ends_everything_and_run_goes_on_from_there(quiet_world):
    world = quiet_world
    world.project()
    world.ticket(story(implement=[turn(shell("echo started; setsid sleep 600 & sleep 600"))]))
    process = world.spawn("felix", "ticket", "run", 1)
    wait_for(lambda: "    started" in process.output())
    children = descendants(process)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(15) == 130
    assert not any(map(is_alive, children))

    world.model.scripts["Fix add"] = story()
    assert world.cli("ticket", "run", 1).returncode == 0
    assert len(world.prompts("explore")) == 1


@pytest.mark.slow
def test_a_board_uses_the_owner_that_it_finds_and_takes_over_when_that_exits(quiet_world):
    world = quiet_world
    world.project()
    gate = threading.Event()
    world.ticket(story(explore=[[Wait(gate.is_set), *EXPLORE]]))
    runner = world.spawn("felix", "ticket", "run", 1)
    wait_for(lambda: world.model.requests)
    world.board()
    runner.send_signal(signal.SIGINT)
    runner.wait(15)
    gate.set()
    assert world.when(1, column="dev_complete")["pr_url"]


def test_many_commands_at_once_all_get_their_turn_with_no_owner(quiet_world):
    quiet_world.project()
    adding = [quiet_world.spawn("felix", "ticket", "add", f"Ticket {number}") for number in range(6)]
    assert [process.wait(60) for process in adding] == [0] * 6
    assert sorted(ticket["id"] for ticket in quiet_world.call("list_tickets")) == [1, 2, 3, 4, 5, 6]


def test_a_port_that_is_taken_is_named(quiet_world):
    run = quiet_world.cli("board", "--headless", "--port", quiet_world.model.url.rpartition(":")[2])
    assert (run.returncode, "is in use" in run.stderr) == (1, True)
