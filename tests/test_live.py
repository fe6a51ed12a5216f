"""One small ticket against the real Anthropic API and GitHub. It costs money, and opens a pull request."""

import os
import time

import pytest

from felix.sandbox.environment import CERTIFICATES, PROXIES

pytestmark = [pytest.mark.live, pytest.mark.timeout(1800)]

NEEDED = ("FELIX_LIVE_ANTHROPIC_KEY", "FELIX_LIVE_GITHUB_TOKEN", "FELIX_LIVE_REPOSITORY")


def test_a_small_ticket_becomes_a_real_pull_request(quiet_world, outside):
    if missing := [name for name in NEEDED if not outside.get(name)]:
        pytest.fail(
            f"Set {', '.join(missing)}. The repository is a scratch one, with a passing pytest suite."
        )
    key, token, repository = (outside[name] for name in NEEDED)
    for name in (
        "ANTHROPIC_BASE_URL",
        "GITHUB_API_URL",
        "ANTHROPIC_API_KEY",
        "GITHUB_TOKEN",
        "UV_DEFAULT_INDEX",
    ):
        del os.environ[name]
    os.environ.update({name: outside[name] for name in (*CERTIFICATES, *PROXIES) if name in outside})
    world = quiet_world
    world.start_engine()
    world.call("set_key", service="anthropic", key=key)
    world.call("set_key", service="github", key=token)
    world.call("add_project", name="live", source=repository)

    name = f"clamp_{int(time.time())}"
    criteria = [
        f"`{name}(5, 0, 3)` is 3 and `{name}(-1, 0, 3)` is 0",
        "A low above the high raises ValueError",
    ]
    ticket = world.settled(
        world.start(title=f"Add a function {name}(value, low, high)", criteria=criteria), 1500
    )
    assert ticket["proof"] == "proven", ticket["blocked_reason"]
    assert "/pull/" in ticket["pr_url"]
