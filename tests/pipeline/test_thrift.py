"""The model's time and bill."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from felix.demo.script import Wait, shell
from tests.support.stories import CALC, EXPLORE, FIX, PYTEST, feature, story, turn
from tests.support.world import wait_for


def without_cache_marks(messages):
    def plain(block):
        return {key: value for key, value in block.items() if key != "cache_control"}

    contents = (each["content"] for each in messages)
    return [
        [{"type": "text", "text": each}] if isinstance(each, str) else list(map(plain, each))
        for each in contents
    ]


@pytest.mark.slow
def test_a_later_ticket_gets_the_same_prefix_and_what_the_first_explorer_learned(world):
    world.project()
    world.run(story(explore=[turn(orientation="Modules lie at the top, and tests in tests/.")]))
    world.run(feature("other"), title="Other")

    requests = world.model.requests
    assert len({json.dumps([each.body["system"][1:], each.body["tools"]]) for each in requests}) == 1
    worker = [
        without_cache_marks(each.body["messages"])
        for each in requests
        if each.title == "Fix add" and each.stage != "review"
    ]
    assert len(worker) == 5 and all(later[: len(earlier)] == earlier for earlier, later in pairwise(worker))
    first, second = world.prompts("explore")
    assert "leave notes" in first and "Modules lie at the top" in second and "leave notes" not in second
    assert "stash" not in world.told_to_model()


def test_the_model_gets_the_failing_part_of_a_long_output_and_the_rest_in_a_file(world):
    world.project()
    build = shell(
        "seq -f 'compiled %g' 9000; echo 'error: the one that matters'; seq -f 'linked %g' 9000; false"
    )
    ticket = world.run(story(explore=[turn(build, blocked="Enough.")]))

    [result] = [
        block
        for each in world.model.requests[-1].body["messages"]
        if each["role"] == "user"
        for block in each["content"]
        if "tool_use_id" in block
    ]
    told = json.dumps(result)
    assert "the one that matters" in told and "linked 9000" in told and len(told) < 3000
    [whole] = Path(ticket["worktree"]).glob(".agent/context/output-*.log")
    assert whole.name in told and len(whole.read_text().splitlines()) == 18_001


@pytest.mark.slow
def test_checks_that_have_worked_run_beside_explore_and_still_block_when_they_break(world):
    (gate := world.root / "gate").mkdir()
    (gate / "open").touch()
    waits = (
        "import os, time\n\n\ndef test_slow():\n    time.sleep(3.1)\n    while not "
        f"os.path.exists('{gate}/open'):\n        time.sleep(0.05)\n"
    )
    world.project(CALC | {"tests/test_slow.py": waits}, grants={"read": [str(gate)]})
    assert world.call("try_project", name="calc")["problem"] is None

    (gate / "open").unlink()
    world.push({"new.txt": "A new commit."})
    explore = [[shell("echo read-$(cat new.txt)")], [shell("touch built && echo wrote-$((1 + 1))")], *EXPLORE]
    ticket_id = world.start(story(explore=[explore], implement=[[Wait(lambda: False), *FIX]]))
    wait_for(lambda: "Read-only file system" in world.log(ticket_id, "output"))
    assert "read-A new commit." in world.log(ticket_id, "output") and not world.events(ticket_id, "check")
    (gate / "open").touch()
    wait_for(lambda: world.prompts("implement"))
    assert "wrote-2" in world.told_to_model() and "Read-only file" not in world.told_to_model()
    assert "before any change: 2 passed" in world.events(ticket_id, "check")[0]["text"]
    assert not Path(world.show(ticket_id)["worktree"], "built").exists()

    world.push({"pytest.ini": "[pytest]\naddopts = --no-such-option\n"})
    ticket = world.run(title="Second")
    assert (ticket["blocked_kind"], ticket["stage"]) == ("setup", "explore") and PYTEST in ticket[
        "blocked_reason"
    ]
    assert (world.resume(ticket)["blocked_kind"], len(world.prompts("explore"))) == ("setup", 2)
