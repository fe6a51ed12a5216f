import threading
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from felix.demo.script import Failure, Wait, say, shell
from tests.support.stories import EXPLORE, FIX, FIXED, IDLE, put, story, turn
from tests.support.world import wait_for


def costing_20_cents(world):
    """Each reply then costs the same, at the price that the SDK knows for its default model."""
    world.model.tokens_per_reply = 50_000
    world.project()


def test_a_ticket_stops_at_its_cap_and_can_be_resumed(world):
    costing_20_cents(world)
    world.call("edit_settings", changes={"ticket_cap_usd": 0.5})
    ticket = world.run()
    assert (ticket["blocked_kind"], len(world.model.requests)) == ("cap", 3)
    assert "has spent $0.60, and the cap for a ticket is $0.50" in ticket["blocked_reason"]
    while ticket["blocked_kind"] == "cap":
        ticket = world.resume(ticket)
    assert (ticket["proof"], ticket["cycle"], len(world.prompts("explore"))) == ("proven", 1, 1)
    assert ticket["cost_usd"] == pytest.approx(0.2 * len(world.model.requests))


def test_a_cap_that_implement_just_reaches_stops_the_review(world):
    costing_20_cents(world)
    world.call("edit_settings", changes={"ticket_cap_usd": 0.9})
    ticket = world.run()
    assert (ticket["blocked_kind"], len(world.model.requests), world.prompts("review")) == ("cap", 5, [])
    assert "Green." in world.log(1, "verdict")


def test_a_cap_also_stops_an_agent_in_the_middle_of_a_stage(world):
    costing_20_cents(world)
    world.call("edit_settings", changes={"ticket_cap_usd": 0.5})
    assert world.run(story(explore=[turn(*[shell("true")] * 20)]))["blocked_kind"] == "cap"
    assert len(world.model.requests) == 3


@pytest.mark.slow
def test_the_days_cap_pauses_the_queue_until_midnight_or_until_it_is_raised(world):
    costing_20_cents(world)
    world.call("edit_settings", changes={"day_cap_usd": 0.5})
    paused = world.when(world.start(), activity="paused")
    assert "Today's cap of $0.50 is spent" in paused["pause_reason"]
    assert datetime.fromtimestamp(paused["paused_until"]).strftime("%H:%M") == "00:00"
    assert world.show(second := world.start(title="Second"))["activity"] == "queued"
    world.call("edit_settings", changes={"day_cap_usd": 50})
    assert [world.settled(each)["proof"] for each in (1, second)] == ["proven"] * 2


def test_each_cent_and_token_is_counted_once_across_blocks_and_resumes(world):
    costing_20_cents(world)
    chatty = turn([say("One."), say("Two."), shell("true")], blocked="Which?")
    ticket = world.resume(world.run(story(explore=[chatty, EXPLORE])), reply="That one.")
    requests = len(world.model.requests)
    assert ticket["cost_usd"] == pytest.approx(0.2 * requests)
    assert sum(event["data"]["input_tokens"] for event in world.events(1, "cost")) == 50_000 * requests


@pytest.mark.slow
def test_five_queued_tickets_ride_out_a_rate_limit_by_themselves(world):
    world.project()
    limit = Failure(429, "Rate limited", times=3)
    scripts = [story(implement=[[limit, *FIX]]), *[story(explore=[turn(blocked="Enough.")])] * 4]
    first = world.start(scripts[0])
    assert world.when(first, activity="paused")["paused_until"]
    rest = [world.start(script, title=f"Other {number}") for number, script in enumerate(scripts[1:])]
    until = world.events(first, "paused")[0]["data"]["until"]
    assert (world.settled(first)["proof"], world.show(first)["cycle"]) == ("proven", 1)
    assert [world.settled(each)["blocked_reason"] for each in rest] == ["Enough."] * 4
    assert all(world.events(each)[0]["at"] >= until for each in rest)


def test_a_usage_limit_with_a_known_end_pauses_until_then(world):
    world.project()
    end = (datetime.now(UTC) + timedelta(days=3)).replace(second=0, microsecond=0)
    said = (
        "You have reached your specified API usage limits. You will regain access on "
        f"{end:%Y-%m-%d at %H:%M} UTC."
    )
    ticket = world.when(world.start(story(explore=[[Failure(400, said, times=99)]])), activity="paused")
    assert "usage limit" in ticket["pause_reason"]
    assert ticket["paused_until"] == pytest.approx(end.timestamp(), abs=5)


@pytest.mark.slow
def test_a_silent_agent_is_interrupted_and_asked_again(world):
    world.project()
    world.call("edit_settings", changes={"silence_seconds": 6})
    speaks = threading.Event()
    slow_command = turn(shell("sleep 8"), put("calc.py", FIXED))
    world.start(story(explore=[[Wait(speaks.is_set), *EXPLORE]], implement=[slow_command]))
    assert "silent for 6 s" in world.when(1, activity="paused")["pause_reason"]
    speaks.set()
    assert world.resume(world.show(1))["proof"] == "proven"
    assert [event["stage"] for event in world.events(1, "paused")] == ["explore"]


@pytest.mark.slow
def test_a_paused_card_frees_its_slot_and_goes_on_when_resumed(world):
    world.project()
    world.start(story(implement=[turn(put("calc.py", FIXED), shell("echo started; sleep 600"))]))
    wait_for(lambda: "started" in world.log(1, "output"))
    world.call("pause_ticket", id=1)
    wait_for(lambda: world.events(1, "stopped"), seconds=10)
    assert world.run(title="Meanwhile")["proof"] == "proven"
    assert (world.show(1)["column"], world.show(1)["activity"]) == ("in_progress", "paused")
    world.model.scripts["Fix add"]["implement"] = [IDLE]
    assert world.resume(world.show(1))["proof"] == "proven"


@pytest.mark.slow
def test_a_huge_message_and_endless_output_leave_the_run_going_in_bounded_memory(world):
    world.project()
    world.call("edit_settings", changes={"command_seconds": 5})
    world.model.tokens_per_reply = 1000
    floods = [shell("yes 'a line' | head -c 1000000000; echo the end"), shell("cat /dev/zero")]
    before = psutil.Process().memory_info().rss
    ticket = world.run(story(explore=[turn([say("word " * 400_000), shell("true")], *floods)]))
    assert ticket["proof"] == "proven"
    assert psutil.Process().memory_info().rss - before < 400e6
    assert len(world.log(1, "text")) > 2_000_000
    assert len(world.log(1, "output")) < 1_500_000
    assert "stopped at its time limit" in world.told_to_model()


@pytest.mark.slow
def test_a_change_of_5000_files_is_reviewed_from_a_file_and_fits_its_pull_request(world):
    world.project()
    many = shell("mkdir data && for n in $(seq 5000); do echo $n > data/$n.txt; done")
    ticket = world.run(story(implement=[turn(put("calc.py", FIXED), many)]))
    assert len(world.pushed_files(ticket)) == 5003
    assert "change.diff" in world.prompts("review")[0]
    assert len(world.prompts("review")[0]) < 20_000
    assert "and 4952 more files" in world.github.pulls[0]["body"]
    assert "Cost:" in world.github.pulls[0]["body"]
