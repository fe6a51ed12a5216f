"""Start other agent boards, and fill and change them through their own APIs.

FELIX_BENCHMARK_ANTFARM and FELIX_BENCHMARK_VIBE_KANBAN are shell commands that serve them. antfarm listens
on every interface and vibe-kanban calls home, so run them in a network namespace of their own.
"""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.support.world import free_port, wait_for

AGENT = '#!/bin/sh\nexec cat "$HOME/stream"\n'


def said(texts):
    """As the Claude CLI prints them."""
    messages = ({"role": "assistant", "content": [{"type": "text", "text": text}]} for text in texts)
    return "".join(json.dumps({"type": "assistant", "message": each}) + "\n" for each in messages)


class Peer:
    def __init__(self, url, home):
        self.url, self.home = url, home
        self.stream = home / "stream"  # Its agent prints what is written here.

    def api(self, method, path, **body):
        answer = requests.request(method, f"{self.url}/api{path}", json=body or None)
        answer.raise_for_status()
        return answer.json()


class Antfarm(Peer):
    name, command = "antfarm", os.environ.get("FELIX_BENCHMARK_ANTFARM")

    def prepare(self):
        board = (self.api("GET", "/boards") or [self.api("POST", "/boards", name="board")])[0]
        self.api("POST", f"/boards/{board['id']}/directory", directory=str(self.home))
        columns = [each["id"] for each in self.api("GET", f"/boards/{board['id']}")["columns"]]
        self.columns, self.page = columns[:2] + columns[-2:], self.url

    def add(self, column, title, description=""):
        return self.api("POST", "/cards", column_id=column, title=title, description=description)["id"]

    def move(self, card, column):
        self.api("PATCH", f"/cards/{card}", column_id=column)

    def rename(self, card, title):
        self.api("PATCH", f"/cards/{card}", title=title)

    def watch_agent(self, page, card):
        self.api("POST", f"/cards/{card}/generate-spec")
        page.goto(self.page)
        page.locator("button:has(.lucide-square-terminal)").first.click()


class VibeKanban(Peer):
    name, command = "vibe-kanban", os.environ.get("FELIX_BENCHMARK_VIBE_KANBAN")
    columns = ("todo", "inreview", "done", "cancelled")

    def prepare(self):
        config = self.api("GET", "/info")["data"]["config"]
        welcomed = {name: True for name in config if name.endswith("_acknowledged")}
        self.api("PUT", "/config", **config | welcomed | {"analytics_enabled": False})
        project = {"name": "board", "git_repo_path": f"{self.home}/repository", "use_existing_repo": False}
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

    def watch_agent(self, page, card):
        agent = {"executor": "CLAUDE_CODE"}
        self.api("POST", "/task-attempts", task_id=card, executor_profile_id=agent, base_branch="main")
        page.goto(f"{self.page}/{card}")


PEERS = [each for each in (Antfarm, VibeKanban) if each.command]


@contextmanager
def serving(kind):
    port = str(free_port())
    url = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(requests.ConnectionError):
            return requests.get(url).ok

    with tempfile.TemporaryDirectory() as home:
        peer = kind(url, Path(home))
        os.mkfifo(peer.stream)
        Path(home, "xdg-open").symlink_to("/bin/true")
        for program in (Path(home, "claude"), Path(home, "npx")):
            program.write_text(AGENT)
            program.chmod(0o700)
        env = {"HOME": home, "PATH": f"{home}:/usr/bin:/bin", "BROWSER": "/bin/true"}
        env |= {"ANTFARM_PORT": port, "HOST": "127.0.0.1", "PORT": port}
        with subprocess.Popen(
            kind.command, shell=True, env=env, stdout=subprocess.DEVNULL, start_new_session=True
        ) as server:
            try:
                wait_for(answers)
                peer.prepare()
                yield peer
            finally:
                os.killpg(server.pid, signal.SIGTERM)
