import os
from unittest import mock

import pytest
from hypothesis import settings

from tests.support.browser import chromium
from tests.support.machine import Machine
from tests.support.world import NOWHERE, SEARCH_PATH, World

settings.register_profile("felix", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("felix")

OUTSIDE = dict(os.environ)
ADDRESSES = ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OLLAMA_HOST", "GITHUB_API_URL")


@pytest.fixture(autouse=True)
def cleared_environment(tmp_path_factory):
    """No test sees this machine's home, keys or default addresses."""
    scratch = {"HOME": str(tmp_path_factory.mktemp("home")), "PATH": SEARCH_PATH, "GIT_CONFIG_NOSYSTEM": "1"}
    with mock.patch.dict(os.environ, scratch | dict.fromkeys(ADDRESSES, NOWHERE), clear=True):
        yield


@pytest.fixture
def outside():
    """The environment that pytest was started in."""
    return OUTSIDE


@pytest.fixture
def quiet_world(tmp_path, cleared_environment):
    """No Felix is running."""
    with World(tmp_path.resolve()) as world:
        os.environ.update(world.environment)
        yield world
    assert world.github.faults == []


@pytest.fixture
def world(quiet_world):
    """An engine is running in this process."""
    quiet_world.start_engine()
    return quiet_world


@pytest.fixture
def browser(quiet_world, outside, monkeypatch):
    # Playwright's own Chromium, where there is no other, lies under the real home.
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", outside.get("PLAYWRIGHT_BROWSERS_PATH", ""))
    with chromium() as context:
        yield context


@pytest.fixture
def machine(quiet_world):
    return Machine(quiet_world)
