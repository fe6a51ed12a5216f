"""What a newcomer can try in the demo, beyond watching its five tickets."""

from pathlib import Path

import pytest

import felix
from tests.support.world import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def demo(quiet_world):
    origin, _, key = quiet_world.board("demo").link.partition("/#key=")
    quiet_world.connection = felix.connect(origin, key)
    wait_for(lambda: quiet_world.call("list_tickets", column="blocked", project="shop"), 120)
    return quiet_world


def test_a_goal_and_a_suggestion_become_proven_tickets(demo):
    proposing = [
        demo.call("add_goal", goal="Anything at all", project="shop")["id"],
        demo.call("suggest_tickets", project="shop")["id"],
    ]
    for each in proposing:
        demo.when(each, 120, activity="approval")
        demo.call("approve_ticket", id=each, start=True)

    save, restore, refuse = (demo.settled(proposing[-1] + place, 200) for place in (1, 2, 3))
    assert [each["proof"] for each in (save, restore, refuse)] == ["proven"] * 3
    assert restore["review"]["base"] == save["branch"]


def test_a_change_by_hand_is_pushed_and_a_ticket_that_starts_over_asks_again(demo):
    before = demo.settled(1, 120)
    (Path(demo.call("take_over", id=1)["worktree"]) / "NOTES.md").write_text("By hand.\n")
    demo.call("hand_back", id=1)
    after = demo.settled(1, 120)
    assert (after["column"], after["proof"]) == ("dev_complete", "proven"), demo.log(1)
    assert after["review"]["head"] != before["review"]["head"]
    assert "only the checks speak for it" in demo.log(1, "report")

    demo.call("restart_ticket", id=3)
    assert "contradict" in demo.settled(3, 120)["blocked_reason"]
