import base64
import os
import stat

import pytest

from felix.demo.model import KEY
from felix.demo.script import say, shell
from felix.domain.errors import FelixError
from tests.standins.github import TOKEN, Token
from tests.support.stories import FIXED, put, story, turn


@pytest.mark.parametrize(
    ("service", "key", "message"),
    [
        ("anthropic", "sk-ant-wrong", "Anthropic rejected this API key"),
        ("anthropic", "two words", "cannot be a key"),
        ("github", "ghp_wrong", "GitHub rejected the token"),
        ("github", "gists-only", "lacks the `repo` scope.*Its scopes: gist"),
    ],
)
def test_a_wrong_key_is_named_and_not_saved(world, service, key, message):
    world.github.tokens["gists-only"] = Token(scopes="gist")
    with pytest.raises(FelixError, match=message):
        world.call("set_key", service=service, key=key)
    assert world.call("status")["keys"][service]["source"] == "environment"


@pytest.mark.parametrize(
    ("service", "variable"), [("anthropic", "ANTHROPIC_BASE_URL"), ("github", "GITHUB_API_URL")]
)
def test_an_unreachable_service_is_not_called_a_wrong_key(world, service, variable):
    os.environ[variable] = "http://127.0.0.1:9"
    with pytest.raises(FelixError, match=r"could not be reached at http://127\.0\.0\.1:9"):
        world.call("set_key", service=service, key="some-key")


def test_a_saved_key_is_billed_in_place_of_the_environments_and_settings_says_so(world):
    os.environ["ANTHROPIC_API_KEY"] = "another-key-that-would-be-refused"
    status = world.call("set_key", service="anthropic", key=f" {KEY}\n")
    assert status["keys"]["anthropic"] == {
        "source": "settings",
        "ends_with": KEY[-4:],
        "overrides_environment": True,
    }
    world.project()
    assert world.run()["column"] == "dev_complete"
    assert world.call("forget_key", service="anthropic")["keys"]["anthropic"]["ends_with"] == "used"


def test_keys_are_in_one_owner_only_file_and_nowhere_else(world):
    del os.environ["ANTHROPIC_API_KEY"], os.environ["GITHUB_TOKEN"]
    world.call("set_key", service="anthropic", key=KEY)
    world.call("set_key", service="github", key=TOKEN)
    world.project()
    ticket = world.run(
        story(explore=[turn([say("Looking."), shell("env; git config -l")])]), description=f"Use {TOKEN}"
    )
    assert ticket["pr_url"]
    world.connection.close()

    secrets = [KEY.encode(), TOKEN.encode(), base64.b64encode(f"x-access-token:{TOKEN}".encode())]
    holders = [
        path
        for path in world.root.rglob("*")
        if path.is_file() and any(s in path.read_bytes() for s in secrets)
    ]
    assert holders == [world.home.data / "keys.json"]
    assert stat.S_IMODE(holders[0].stat().st_mode) == 0o600
    assert TOKEN not in world.told_to_model()


def test_a_change_that_holds_a_key_is_not_pushed_and_the_key_is_in_no_log(world):
    world.project()
    key = "ghp_" + "a1B2" * 9
    ticket = world.run(
        story(implement=[turn(put("calc.py", f"{FIXED}TOKEN = '{key}'\n"), summary=f"I used {key}.")])
    )
    assert "shaped like a key, in calc.py. Nothing was pushed." in ticket["blocked_reason"]
    assert world.branches() == ["main"]
    assert key not in str([ticket, world.events(1)])
