"""Which model, and which account, each turn runs on."""

import json
import os
import time

import pytest

from felix.demo.model import KEY
from felix.domain.errors import FelixError
from tests.support.stories import FIX, IDLE, feature, story


def models_used(world, title="Fix add"):
    return list(
        dict.fromkeys(
            (each.stage, each.body["model"]) for each in world.model.requests if each.title == title
        )
    )


@pytest.mark.slow
def test_the_nearest_choice_wins_and_a_failed_cycle_gets_the_stronger_model(world):
    world.project()
    world.model.models = ["m-board", "m-strong"]
    assert world.cli_json("models") == ["m-board", "m-strong"]
    world.cli_json(
        "settings", "--model", "m-board", "--stage-model", "review=m-review", "--stronger-model", "m-strong"
    )
    ticket = world.run(story(implement=[IDLE, FIX]), stage_models={"write-tests": "m-tests"})
    assert models_used(world) == [
        ("explore", "m-board"),
        ("write-tests", "m-tests"),
        ("implement", "m-board"),
        ("implement", "m-strong"),
        ("review", "m-review"),
    ]
    # One conversation still, and its cost counted once.
    assert "`add` in calc.py subtracts." in str(world.model.requests[-2].body["messages"])
    assert ticket["cost_usd"] == pytest.approx(
        sum(each["data"]["cost_usd"] for each in world.events(1, "cost"))
    )
    assert "stage_models" in world.cli("settings", "--stage-model", "reveiw=x").stderr


@pytest.mark.slow
def test_a_chains_second_ticket_has_the_firsts_conversation_and_its_own_model(world):
    world.project()
    world.model.tokens_per_reply = 1000
    for title in ("second", "first", "third"):
        world.ticket(feature(title), title=title)
    world.cli_json("ticket", "edit", 1, "--model", "m-second")
    world.cli_json("chain", "words", 1, 2, 3)
    world.cli_json("chain", "words", 2, 1, 3, "--start")
    first, second, third = (world.settled(each) for each in (2, 1, 3))

    opening = next(each for each in world.model.requests if each.title == "second")
    assert (opening.body["model"], "Added first." in str(opening.body["messages"])) == ("m-second", True)
    assert "next ticket of the chain" in opening.prompt
    assert "Added first." not in str(
        next(each for each in world.model.requests if (each.title, each.stage) == ("second", "review")).body
    )
    assert [pull["base"] for pull in world.github.pulls] == ["main", first["branch"], second["branch"]]
    # The same requests at the same price: nothing of the conversation before is billed again.
    assert third["cost_usd"] == pytest.approx(first["cost_usd"])
    with pytest.raises(FelixError, match="has begun"):
        world.call("set_chain", name="words", tickets=[1, 2, 3])


@pytest.mark.slow
def test_a_user_who_has_signed_in_to_the_cli_runs_on_that_and_no_key(world):
    world.project()
    # The CLI has addresses of its own for signed-in users, which must lead nowhere.
    os.environ.update(HTTPS_PROXY="http://127.0.0.1:9", NO_PROXY="127.0.0.1")
    os.environ["ANTHROPIC_API_KEY"] = "a-key-that-must-not-be-used"
    with pytest.raises(FelixError, match="not signed in"):
        world.call("edit_settings", changes={"use_cli_login": True})

    sign_in = {
        "accessToken": KEY,
        "refreshToken": "made-up",
        "expiresAt": int(time.time() + 86_400) * 1000,
        "scopes": ["user:inference"],
    }
    (world.user_home / ".claude").mkdir(exist_ok=True)
    (world.user_home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": sign_in}))
    (world.user_home / ".claude/settings.json").write_text(
        json.dumps({"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}})
    )
    world.call("edit_settings", changes={"use_cli_login": True})
    assert world.call("list_models")
    ticket = world.run(stage_models={"implement": "m-other"})
    assert (ticket["proof"], "transcript is gone" in world.log(1)) == ("proven", False)
    assert not any(KEY.encode() in path.read_bytes() for path in world.home.data.rglob("*") if path.is_file())
