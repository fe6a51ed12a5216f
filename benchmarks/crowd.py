"""The board is measured with three agents streaming, and nine more tabs open."""

import json
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import connect

from felix.demo.script import shell
from tests.support.browser import FLAGS, SYSTEM_CHROMIUM
from tests.support.stories import story
from tests.support.world import wait_for

TABS = 9
PRINTING = shell("for n in $(seq 50); do echo line $n of a build; sleep 0.1; done")
STATE = (
    "document.querySelector('felix-board')?.shadowRoot?.querySelector('.top-bar') && document.visibilityState"
)


@contextmanager
def streaming_agents(world):
    """Each prints ten lines a second, and starts a new command every five seconds."""
    agents = [world.start(story(explore=[[[PRINTING]] * 200]), title=f"Agent {name}") for name in "ABC"]
    wait_for(lambda: all("line 1" in world.log(each, "output") for each in agents))
    yield agents
    assert all(world.show(each)["activity"] == "running" for each in agents)
    world.call("move_tickets", ids=agents, column="todo")


def addresses(link, agents):
    """The last three are on the agents' streams."""
    return [link] * (TABS - len(agents)) + [f"{link}&view=sessions&ticket={agent}" for agent in agents]


@contextmanager
def window_of_tabs(context, urls):
    """In a browser of its own, with the last in front. Playwright would keep every one of them in view."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        program = SYSTEM_CHROMIUM or context.browser.browser_type.executable_path
        options = [
            "--headless",
            "--no-sandbox",
            "--remote-debugging-port=0",
            "--window-size=1440,860",
            *FLAGS,
        ]
        with subprocess.Popen(
            [program, *options, f"--user-data-dir={profile}", "about:blank"], stderr=subprocess.DEVNULL
        ) as browser:
            try:
                announced = Path(profile, "DevToolsActivePort")
                port = wait_for(lambda: announced.exists() and announced.read_text()).split()[0]
                tabs = [_open_tab(port, url) for url in urls]
                time.sleep(3)
                assert list(map(_state, tabs)) == ["hidden"] * (len(urls) - 1) + ["visible"]
                yield
            finally:
                browser.terminate()


def _open_tab(port, url):
    address = f"http://127.0.0.1:{port}/json/new?{urllib.parse.quote(url, safe='')}"
    with urllib.request.urlopen(urllib.request.Request(address, method="PUT")) as answer:
        tab = json.load(answer)["webSocketDebuggerUrl"]
    wait_for(lambda: _state(tab))
    return tab


def _state(tab):
    with connect(tab, proxy=None) as tools:
        tools.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": {"expression": STATE}}))
        return json.loads(tools.recv()).get("result", {}).get("result", {}).get("value")


@contextmanager
def crowd(world, context, link):
    with streaming_agents(world) as agents, window_of_tabs(context, addresses(link, agents)):
        yield
