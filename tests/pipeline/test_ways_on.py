"""A blocked ticket says why, and always has a way on."""

import os

import pytest

from felix.demo.script import Failure, proving
from felix.domain.errors import FelixError
from tests.support.stories import EXPLORE, FIX, FIXED, IDLE, NAMED, WRITE_TESTS, put, story, turn
from tests.support.world import SLUG, git

WRONG = turn(put("calc.py", FIXED.replace("a + b", "a * b")))


def test_contradictory_criteria_block_until_a_reply_reaches_the_same_agent(world):
    world.project()
    ticket = world.run(story(explore=[turn(blocked="Criteria 1 and 2 contradict each other."), EXPLORE]))
    assert (ticket["blocked_reason"], ticket["stage"]) == (
        "Criteria 1 and 2 contradict each other.",
        "explore",
    )

    assert world.resume(ticket, reply="The first one is right.")["column"] == "dev_complete"
    resumed = world.model.requests[1]
    assert "The first one is right." in resumed.prompt
    assert "contradict each other." in str(resumed.body["messages"])


@pytest.mark.slow
def test_editing_the_criteria_of_a_blocked_ticket_returns_to_its_tests(world):
    world.project()
    rewritten = turn(
        put("tests/test_add.py", "from calc import add\ndef test_add():\n    assert add(2, 3) == 6\n"),
        tests=proving(NAMED),
    )
    world.run(story(write_tests=[WRITE_TESTS, rewritten], implement=[WRONG, IDLE, IDLE, IDLE]))
    world.call("edit_ticket", id=1, criteria=["add(2, 3) is 6"])
    world.call("move_ticket", id=1, column="in_progress")
    assert world.settled(1)["proof"] == "proven"
    assert "add(2, 3) is 6" in world.prompts("write-tests")[1]


@pytest.mark.slow
def test_a_hint_earns_three_more_cycles(world):
    world.project()
    ticket = world.run(story(implement=[WRONG, IDLE, IDLE, IDLE, FIX]))
    ticket = world.resume(ticket, reply="Use a plus sign.")
    assert (ticket["column"], ticket["cycle"]) == ("dev_complete", 5)
    assert len(world.prompts("explore")) == 1


def test_a_ticket_with_no_failing_test_can_go_on_as_a_chore(world):
    world.project()
    ticket = world.run(story(write_tests=[IDLE, IDLE]))
    assert "changed nothing and named no test" in ticket["blocked_reason"]
    ticket = world.resume(ticket, kind="chore")
    assert (ticket["column"], ticket["kind"], ticket["proof"]) == ("dev_complete", "chore", "unproven")


def test_blocked_work_can_be_published_as_a_draft_that_says_so(world):
    world.project()
    world.run(story(implement=[WRONG, IDLE, IDLE]))
    world.call("publish_draft", id=1)
    assert world.settled(1)["proof"] == "unproven"
    [pull] = world.github.pulls
    assert pull["draft"]
    assert "has not passed Felix's checks" in pull["body"]
    assert "| ❌ failed | ❌ failed |" in pull["body"]


def test_only_blocked_work_can_be_a_draft(world):
    world.project()
    with pytest.raises(FelixError, match="Only a blocked ticket"):
        world.call("publish_draft", id=world.ticket())
    assert world.show(1)["column"] == "backlog"


@pytest.mark.slow
def test_starting_over_begins_from_the_base_and_keeps_the_old_work_and_its_cost(world):
    world.project()
    first = world.run(
        story(explore=[EXPLORE] * 2, write_tests=[WRITE_TESTS] * 2, implement=[WRONG, IDLE, IDLE, FIX])
    )
    world.call("restart_ticket", id=1)
    second = world.settled(1)
    assert (second["column"], second["cycle"]) == ("dev_complete", 1)
    assert second["cost_usd"] > first["cost_usd"]
    assert "a * b" in git(
        world.home.workspace / "calc/repo-main", "show", "refs/felix/tickets/1/run-1:calc.py"
    )


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (Failure(401, "invalid x-api-key", times=99), "rejected the API key"),
        (Failure(400, "Your credit balance is too low to access the Anthropic API.", times=99), "no credit"),
        (Failure(400, "You have reached your specified API usage limits.", times=99), "usage limit"),
    ],
)
@pytest.mark.slow
def test_a_wrong_key_or_an_empty_account_blocks_at_once(world, failure, reason):
    world.project()
    ticket = world.run(story(explore=[[failure, *EXPLORE]]))
    assert (ticket["blocked_kind"], reason in ticket["blocked_reason"]) == ("model", True), ticket[
        "blocked_reason"
    ]
    assert world.events(1, "paused") == []
    assert "Retrying" not in world.log(1)
    failure.times = 0
    assert world.resume(ticket)["column"] == "dev_complete"


@pytest.mark.parametrize(
    ("variable", "reason"), [("ANTHROPIC_API_KEY", "no Anthropic API key"), ("GITHUB_TOKEN", "GitHub token")]
)
def test_a_missing_key_blocks_before_any_spend(world, variable, reason):
    world.project()
    del os.environ[variable]
    assert reason in world.run()["blocked_reason"]
    assert world.model.requests == []


def test_a_refused_push_names_the_cause_and_loses_nothing(world):
    world.project()
    hook = world.github.path(SLUG) / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho 'GH013: Repository rule violations found' >&2; exit 1\n")
    hook.chmod(0o755)
    ticket = world.run()
    assert (ticket["blocked_kind"], world.github.pulls) == ("publish", [])
    assert "GH013: Repository rule violations found" in ticket["blocked_reason"]

    hook.unlink()
    resumed = world.resume(ticket)
    assert (resumed["proof"], resumed["cost_usd"]) == ("proven", ticket["cost_usd"])
    assert world.github.git(SLUG, "rev-list", "--count", f"main..{ticket['branch']}") == "1"


def test_a_token_that_may_not_open_pull_requests_is_named(world):
    world.project()
    world.github.failures["POST pulls"] = [403]
    ticket = world.run()
    assert "may not open a pull request on acme/calc" in ticket["blocked_reason"]
    assert "Pull requests" in ticket["blocked_reason"]
    assert world.resume(ticket)["pr_url"]


@pytest.mark.slow
def test_mending_the_checks_unblocks_a_set_up_problem(world):
    world.project(test="pytset")
    ticket = world.run()
    world.call("edit_project", name="calc", checks=[{"command": "python -m pytest"}])
    assert world.resume(ticket)["proof"] == "proven"
