"""A person takes over a worktree, in a terminal or an editor, and hands it back."""

import base64
import os
import re
import signal
from functools import partial
from pathlib import Path

import psutil
import pytest

import felix
from felix.demo.script import Wait
from felix.domain.errors import FelixError, Forbidden
from tests.support.stories import BUGGY, FIX, FIXED, IDLE, NEW_TEST, WRITE_TESTS, put, revision, story, turn
from tests.support.world import git, is_alive, wait_for


def run_in(door, line, ticket_id=1):
    """What the line prints."""
    start = door.call("read_terminal", id=ticket_id, timeout=0)["position"]
    # On a line of its own, since keys that arrive before the shell leave its prompt ahead of the output.
    type_in(door, f"echo; echo '<'$({line})'>'\r", ticket_id)

    def printed():
        output = base64.b64decode(door.call("read_terminal", id=ticket_id, after=start)["output"]).decode()
        return re.search(r"[\r\n]<(.*)>\r\n", output)

    return wait_for(printed, 20)[1]


def type_in(door, keys, ticket_id=1):
    door.call("write_terminal", id=ticket_id, keys=base64.b64encode(keys.encode()).decode())


def sleepers(seconds):
    return [
        each
        for each in psutil.Process().children(recursive=True)
        if is_alive(each) and each.cmdline() == ["sleep", seconds]
    ]


def stuck_in_implement(world):
    world.project()
    world.start(story(implement=[[Wait(lambda: len(world.prompts("implement")) > 1), *IDLE]]))
    wait_for(lambda: world.prompts("implement"))


def test_a_member_takes_over_in_the_sandbox_and_the_agent_goes_on_from_their_change(world):
    stuck_in_implement(world)
    ada, bo = (felix.connect(token=world.call("add_person", name=name)["token"]) for name in ("Ada", "Bo"))
    ticket = ada.call("open_terminal", id=1, rows=30, columns=100)
    assert (ticket["taken_by"], ticket["column"]) == ("Ada", "in_progress")
    assert run_in(ada, "stty size; test -t 0 && echo tty") == "30 100 tty"
    ada.call("write_terminal", id=1, size=[40, 120])
    assert run_in(ada, "stty size") == "40 120"
    assert (
        run_in(ada, f"cat {world.home.data}/access-key 2>/dev/null; printenv ANTHROPIC_API_KEY GITHUB_TOKEN")
        == ""
    )
    type_in(ada, "sleep 701\r")
    wait_for(lambda: sleepers("701"))
    type_in(ada, "\x03")
    wait_for(lambda: not sleepers("701"))
    assert run_in(ada, "sed -i 's/a - b/a + b/' calc.py; git diff --name-only") == "calc.py"

    assert bo.call("read_terminal", id=1) is world.call("read_terminal", id=1) is None
    for command in ("open_terminal", "write_terminal", "restart_ticket"):
        with pytest.raises(FelixError, match=r"Ada has taken over|no terminal"):
            bo.call(command, id=1)
    with pytest.raises(Forbidden):
        ada.call("open_unsandboxed_terminal", id=1)
    type_in(ada, "setsid sleep 702 &\r")
    [left_running] = wait_for(lambda: sleepers("702"))
    assert len(world.prompts("implement")) == 1

    ada.call("hand_back", id=1, note="It was the sign.")
    ticket = world.settled(1)
    assert not is_alive(left_running)
    assert (ticket["proof"], world.pushed(ticket, "calc.py")) == ("proven", FIXED.strip())
    assert all(text in world.prompts("implement")[1] for text in ("by hand: `calc.py`", "It was the sign."))
    assert "A person changed these by hand, before the checks: calc.py." in ticket["evidence"]["disclosures"]


@pytest.mark.slow
def test_a_locked_test_that_a_person_changes_is_kept_and_shown_red_again_even_across_a_restart(world):
    stuck_in_implement(world)
    worktree = Path(world.cli_json("ticket", "take-over", 1)["worktree"])
    stricter = f"{NEW_TEST}    assert add(1, 1) == 2\n"
    (worktree / "tests/test_add.py").write_text(stricter)
    (worktree / "calc.py").write_text(FIXED)
    world.connection.close()
    world.start_engine()
    assert "with owner" in world.cli("ticket", "list").stdout
    world.cli_json("ticket", "hand-back", 1)
    ticket = world.settled(1)
    assert (ticket["proof"], world.pushed(ticket, "tests/test_add.py")) == ("proven", stricter.strip())
    assert world.log(1, "verdict").count("Red:") == 2


@pytest.mark.slow
@pytest.mark.parametrize("occasion", ["request", "conflict", "restart"])
@pytest.mark.parametrize("is_gutted", [False, True])
def test_so_is_one_that_is_changed_without_taking_over(world, occasion, is_gutted):
    world.project()
    first = world.run(story(write_tests=[WRITE_TESTS, *[turn(blocked="Why was it gutted?")] * is_gutted]))
    edited = "def test_add():\n    pass\n" if is_gutted else f"{NEW_TEST}    assert add(1, 1) == 2\n"
    Path(first["worktree"], "tests/test_add.py").write_text(edited)
    world.script("revise", *[revision(put("calc.py", FIXED))] * 4)
    world.script("implement", *[FIX] * 2)
    if occasion == "request":
        world.call("revise_ticket", id=1, request="Look again.")
    elif occasion == "conflict":
        world.push({"calc.py": BUGGY.replace("a - b", "b - a")})
        world.call("check_pulls")
    else:
        world.call("move_ticket", id=1, column="in_progress")
    ticket = world.settled(1)

    pushed = world.pushed(first, "tests/test_add.py")
    if is_gutted:
        assert (ticket["column"], pushed) == ("blocked", NEW_TEST.strip())
    else:
        assert (ticket["proof"], pushed) == ("proven", edited.strip()), world.log(1)[-3000:]
        assert world.log(1, "verdict").count("Red:") == 2


@pytest.mark.slow
def test_a_change_by_hand_to_a_finished_ticket_is_pushed_only_once_it_passes(world):
    world.project()
    first = world.run()
    calc = Path(first["worktree"]) / "calc.py"
    world.call("take_over", id=1)
    assert world.call("hand_back", id=1)["column"] == "dev_complete"

    world.script("revise", *[revision()] * 4)
    world.call("take_over", id=1)
    calc.write_text(FIXED.replace("a * 2", "a * 3"))
    assert world.call("hand_back", id=1)["column"] == "in_review"
    assert "test_double" in world.settled(1)["blocked_reason"]
    assert world.pushed(first, "calc.py") == FIXED.strip()

    world.call("take_over", id=1)
    calc.write_text(f"{FIXED}# By hand.\n")
    world.call("hand_back", id=1)
    ticket = world.settled(1)
    assert (ticket["published"][-1]["cause"], world.pushed(ticket, "calc.py")[-10:]) == (
        "by_hand",
        "# By hand.",
    )


@pytest.mark.slow
def test_an_unsandboxed_terminal_ends_with_its_admins_role_and_nobody_puts_its_work_away(world, request):
    world.project()
    os.environ["SHELL"] = "/bin/sh"
    with pytest.raises(FelixError, match="has no worktree"):
        world.call("open_terminal", id=world.ticket(story(explore=[turn(blocked="Which?")])))
    world.settled(world.call("start_ticket", id=1)["id"])
    root = felix.connect(token=world.call("add_person", name="Root", role="admin")["token"])
    # As under nohup, which the terminal's jobs must not inherit.
    request.addfinalizer(partial(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_IGN)))
    root.call("open_unsandboxed_terminal", id=1)
    assert run_in(root, "echo mine > notes.txt; ls ~/code; printenv ANTHROPIC_API_KEY") == "calc"
    type_in(root, "head -c 30000000 /dev/zero | tr '\\0' x; sleep 703\r")
    [running] = wait_for(lambda: sleepers("703"))
    assert len(root.call("read_terminal", id=1)["output"]) < 1_000_000

    world.call("set_role", name="Root", role="member")
    assert root.call("read_terminal", id=1) is None
    wait_for(lambda: not is_alive(running))
    for command, arguments in {
        "move_ticket": {"id": 1, "column": "done"},
        "delete_tickets": {"ids": [1]},
    }.items():
        with pytest.raises(FelixError, match="Root has taken over"):
            world.call(command, **arguments)
    world.call("hand_back", id=1)
    clone = world.home.workspace / "calc/repo-main"
    kept = git(clone, "for-each-ref", "--format=%(refname)", "refs/felix/tickets/1/by-hand")
    assert git(clone, "show", f"{kept}:notes.txt") == "mine"


def test_the_worktree_opens_in_the_users_editor(world):
    world.project()
    ticket = world.run(story(explore=[turn(blocked="Which?")]))
    os.environ["VISUAL"] = "printf 'opened %s'"
    assert f"opened {ticket['worktree']}" in world.cli("ticket", "open", 1).stdout
