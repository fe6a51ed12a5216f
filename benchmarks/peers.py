"""Start other agent boards, and fill and change them through their own APIs.

FELIX_BENCHMARK_ANTFARM and FELIX_BENCHMARK_VIBE_KANBAN are shell commands that serve them. antfarm listens
on every interface and vibe-kanban calls home, so run them in a network namespace of their own.
"""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.support.world import free_port, wait_for


class Peer:
    def __init__(self, url):
        self.url = url

    def api(self, method, path, **body):
        answer = requests.request(method, f"{self.url}/api{path}", json=body or None)
        answer.raise_for_status()
        return answer.json()


class Antfarm(Peer):
    name, command = "antfarm", os.environ.get("FELIX_BENCHMARK_ANTFARM")

    def prepare(self, home):
        board = (self.api("GET", "/boards") or [self.api("POST", "/boards", name="board")])[0]
        columns = [each["id"] for each in self.api("GET", f"/boards/{board['id']}")["columns"]]
        self.columns, self.page = columns[:2] + columns[-2:], self.url

    def add(self, column, title, description=""):
        return self.api("POST", "/cards", column_id=column, title=title, description=description)["id"]

    def move(self, card, column):
        self.api("PATCH", f"/cards/{card}", column_id=column)

    def rename(self, card, title):
        self.api("PATCH", f"/cards/{card}", title=title)


class VibeKanban(Peer):
    name, command = "vibe-kanban", os.environ.get("FELIX_BENCHMARK_VIBE_KANBAN")
    columns = ("todo", "inreview", "done", "cancelled")

    def prepare(self, home):
        config = self.api("GET", "/info")["data"]["config"]
        welcomed = {name: True for name in config if name.endswith("_acknowledged")}
        self.api("PUT", "/config", **config | welcomed | {"analytics_enabled": False})
        project = {"name": "board", "git_repo_path": f"{home}/repository", "use_existing_repo": False}
        self._project = self.api("POST", "/projects", **project)["data"]["id"]
        self.page = f"{self.url}/projects/{self._project}/tasks"

    def add(self, column, title, description=""):
        card = self.api("POST", "/tasks", project_id=self._project, title=title, description=description)
        self.move(card["data"]["id"], column)
        return card["data"]["id"]

    def move(self, card, column):
        self.api("PUT", f"/tasks/{card}", status=column)

    def rename(self, card, title):
        self.api("PUT", f"/tasks/{card}", title=title)


PEERS = [each for each in (Antfarm, VibeKanban) if each.command]


@contextmanager
def serving(kind):
    port = str(free_port())
    peer = kind(f"http://127.0.0.1:{port}")

    def answers():
        with suppress(requests.ConnectionError):
            return requests.get(peer.url).ok

    with tempfile.TemporaryDirectory() as home:
        for program in ("claude", "npx", "xdg-open"):
            Path(home, program).symlink_to("/bin/true")
        env = {"HOME": home, "PATH": f"{home}:/usr/bin:/bin", "BROWSER": "/bin/true"}
        env |= {"ANTFARM_PORT": port, "HOST": "127.0.0.1", "PORT": port}
        with subprocess.Popen(
            kind.command, shell=True, env=env, stdout=subprocess.DEVNULL, start_new_session=True
        ) as server:
            try:
                wait_for(answers)
                peer.prepare(home)
                yield peer
            finally:
                os.killpg(server.pid, signal.SIGTERM)
