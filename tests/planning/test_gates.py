"""Specs and plans wait for a person, or for auto-pilot."""

import pytest

import felix
from felix.domain.errors import FelixError
from tests.support.stories import story, turn
from tests.support.world import wait_for

SPEC = turn(summary="`add` returns the sum.", criteria=["add(2, 3) is 5"])


def at_gate(world, ticket_id, stage, versions=1):
    def waiting():
        ticket = world.show(ticket_id)
        assert not ticket["blocked_reason"]
        return ticket["stage"] == stage and len(ticket["gate"] or ()) == versions and ticket

    return wait_for(waiting)


@pytest.mark.slow
def test_a_one_line_idea_gets_a_spec_and_a_plan_which_the_user_edits_and_sends_back(world):
    world.project()
    plans = [
        turn(summary="1. Rewrite calc.py.\n2. Test it."),
        turn(summary="1. Change one sign.\n2. Test it."),
    ]
    world.start(
        story() | {"spec": [turn(summary="No criteria."), SPEC], "plan": plans}, criteria=[], plan=True
    )
    ticket = at_gate(world, 1, "spec")
    assert "has no acceptance criteria" in world.prompts("spec")[1]
    assert (ticket["column"], ticket["activity"], ticket["criteria"]) == ("in_progress", "approval", [])
    assert "1. add(2, 3) is 5" in world.cli("ticket", "show", 1).stdout
    with pytest.raises(FelixError, match="no tickets to edit"):
        world.call("approve_ticket", id=1, tickets=[{"title": "x"}])

    world.cli_json("ticket", "approve", 1, "-c", "add(2, 3) is 5", "-c", "Floats work too")
    assert at_gate(world, 1, "plan")["criteria"] == ["add(2, 3) is 5", "Floats work too"]
    assert "2. Floats work too" in world.prompts("plan")[0]
    world.call("resume_ticket", id=1, reply="Too much. Change as little as you can.")
    latest = at_gate(world, 1, "plan", 2)["gate"][1]
    assert "-1. Rewrite calc.py.\n+1. Change one sign." in latest["changes"]
    assert latest["feedback"] in world.prompts("plan")[1]
    with pytest.raises(FelixError, match="newer version"):
        world.call("approve_ticket", id=1, version=1)

    world.connection.close()
    world.start_engine()
    world.call("approve_ticket", id=1, version=2, text="1. Change one sign, and nothing else.")
    ticket = world.settled(1)
    assert (ticket["proof"], len(world.prompts("plan"))) == ("partly", 2)
    assert {"spec.md", "plan.md"} <= set(ticket["handoff"])
    assert all(
        "one sign, and nothing else." in world.prompts(stage)[0] for stage in ("write-tests", "review")
    )
    assert "against the approved plan" in world.prompts("review")[0]
    assert "Too much." in world.prompts("learn")[0]


@pytest.mark.slow
def test_waiting_cards_hold_no_slot_and_auto_pilot_passes_them_keeping_the_users_criteria(world):
    world.project(policy={"spec": True})
    drafts = turn(summary="A spec.", criteria=["Something else entirely"])
    for title in "ABC":
        world.start(story() | {"spec": [drafts, drafts]}, title=title)
    for ticket_id in (1, 2, 3):
        at_gate(world, ticket_id, "spec")
    assert world.run(title="No gate", spec=False)["proof"] == "proven"

    world.call("edit_ticket", id=2, criteria=["add(1, 1) is 2"])
    assert at_gate(world, 2, "spec", 2)["gate"][1]["criteria"] == [
        "add(1, 1) is 2",
        "Something else entirely",
    ]
    world.call("choose_for_ticket", id=1, changes={"autopilot": True})
    assert world.settled(1)["criteria"] == ["add(2, 3) is 5", "Something else entirely"]
    assert "Auto-pilot approved the spec." in world.log(1)
    assert world.cli("ticket", "run", 3).returncode == 1


def test_the_spec_holds_the_criteria_as_last_edited(world):
    world.project()
    world.start(story() | {"spec": [SPEC], "plan": [turn(summary="Do it.")] * 2}, criteria=[], plan=True)
    document = at_gate(world, 1, "spec")["gate"][0]["document"]
    with pytest.raises(FelixError, match="depends_on"):
        world.call("approve_ticket", id=1, tickets=[{"title": "x", "depends_on": [1]}])
    world.call("approve_ticket", id=1, text=document.replace("add(2, 3) is 5", "add(1, 1) is 2"))
    assert at_gate(world, 1, "plan")["criteria"] == ["add(1, 1) is 2"]
    assert "edited and approved the spec" in [each["text"] for each in world.call("list_deeds", id=1)]
    world.call("edit_ticket", id=1, criteria=["add(0, 0) is 0"])
    spec = at_gate(world, 1, "plan", 2)["handoff"]["spec.md"]
    assert spec == document.replace("add(2, 3) is 5", "add(0, 0) is 0")


def test_on_a_team_the_stream_names_who_replied_and_who_approved(world):
    world.project()
    ada = felix.connect(token=world.call("add_person", name="Ada")["token"])
    world.start(story() | {"spec": [SPEC, SPEC]}, criteria=[])
    at_gate(world, 1, "spec")
    ada.call("resume_ticket", id=1, reply="Once more.")
    at_gate(world, 1, "spec", 2)
    ada.call("approve_ticket", id=1)
    assert "The spec was approved by Ada." in world.log(1)
    assert [event["data"]["by"] for event in world.events(1, "reply")] == ["Ada"]
