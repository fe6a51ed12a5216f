"""A person can say something to an agent while it works."""

import threading

import pytest

from felix.demo.script import Wait, shell
from felix.domain.errors import FelixError
from tests.support.stories import APPROVE, FIX, commented, story, turn
from tests.support.world import wait_for


@pytest.mark.slow
def test_guidance_waits_for_the_running_command_and_comes_before_the_next(world):
    world.project()
    waits = shell('echo waiting; until [ -e "$HOME/go" ]; do sleep 0.02; done; echo finished')
    world.start(story(implement=[[[waits], Wait(lambda: len(world.prompts("implement")) > 1), *FIX]]))
    wait_for(lambda: "waiting" in world.log(1, "output"))
    world.cli_json("ticket", "guide", 1, "Do not go on with that.")
    (world.home.workspace / "calc/private/1/home/go").touch()

    ticket = world.settled(1)
    assert (ticket["proof"], ticket["cycle"], ticket["guidance"]) == ("proven", 1, [])
    assert world.log(1, "output").count("finished") == 2
    [guided] = [
        each
        for each in world.model.requests
        if "go on with that" in each.prompt and each.stage == "implement"
    ][:1]
    assert "echo waiting" in str(guided.body["messages"])
    assert "Do not go on with that." in world.prompts("review")[0]
    with pytest.raises(FelixError, match="not running"):
        world.call("guide_ticket", id=1, text="Too late.")


@pytest.mark.slow
def test_guidance_during_review_sends_the_work_back_and_survives_a_restart(world):
    world.project()
    may_review = threading.Event()
    world.start(
        story(implement=[FIX, turn(commented("Guided."))], review=[[Wait(may_review.is_set), *APPROVE]] * 2)
    )
    wait_for(lambda: world.prompts("review"))
    world.call("pause_ticket", id=1)
    world.call("guide_ticket", id=1, text="Add a comment.")
    world.connection.close()
    world.start_engine()
    may_review.set()
    assert world.pushed(world.resume({"id": 1}), "calc.py").endswith("# Guided.")
    assert "Add a comment." in world.prompts("implement")[1]
