"""Everything around Felix in one test: a scratch home, the two stand-ins, and ways to act as a user."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from felix.client.connection import Connection, Duty
from felix.demo.model import KEY
from felix.domain.text import without_colour
from felix.home.paths import Home
from tests.standins.github import TOKEN, GitHub
from tests.standins.models import EveryModel
from tests.support.stories import CALC, PYTEST, story

PROJECT_ROOT = Path(__file__).parents[2]
NOWHERE = "http://127.0.0.1:9"
SLUG = "acme/calc"
BIN = Path(sys.executable).parent
SEARCH_PATH = os.pathsep.join(
    dict.fromkeys(
        [
            str(BIN),
            *(str(Path(shutil.which(name) or "/bin/sh").parent) for name in ("node", "git", "bwrap")),
            "/usr/bin",
            "/bin",
        ]
    )
)


def wait_for(condition, seconds=60, *, every=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(every)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def git(directory, *arguments):
    identity = ("-c", "user.name=Pat", "-c", "user.email=pat@example.com", "-c", "commit.gpgsign=false")
    run = subprocess.run(
        ["git", "-C", directory, *identity, *arguments], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


def commit(checkout, files, message="A change"):
    for name, text in files.items():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(text)
        (checkout / name).chmod(0o755 if text.startswith("#!") else 0o644)
    git(checkout, "add", "-A")
    git(checkout, "commit", "-q", "--no-verify", "-m", message)


class World(ExitStack):
    def __init__(self, root):
        super().__init__()
        self.root = root
        self.user_home = root / "user"
        self.user_home.mkdir()
        self.home = Home.at(self.user_home / "felix")
        self.model = self.enter_context(closing(EveryModel()))
        self.github = self.enter_context(closing(GitHub(root / "github")))
        self.environment = {
            "PATH": SEARCH_PATH,
            "LANG": "C.UTF-8",
            "HOME": str(self.user_home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "FELIX_HOME": str(self.home.data),
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "OPENAI_BASE_URL": NOWHERE,
            "OLLAMA_HOST": NOWHERE,
            "GITHUB_API_URL": self.github.url,
            "GITHUB_TOKEN": TOKEN,
            "FELIX_SPARE_DIRS": str(root),
            "DOCKER_HOST": f"unix://{root}/docker.sock",
            "HF_ENDPOINT": NOWHERE,
            "SKILLS_API_URL": NOWHERE,
            "GITHUB_SERVER_URL": NOWHERE,
            "UV_DEFAULT_INDEX": (root / "no-index").as_uri(),
        }
        self.connection = Connection(self.home)

    def call(self, command, /, **arguments):
        return self.connection.call(command, **arguments)

    def start_engine(self):
        """Own the database in this process, as a board would."""
        self.connection = self.enter_context(Connection(self.home, Duty.BOARD))

    def checkout(self, files=CALC, name="calc", branch="main"):
        path = self.user_home / "code" / name
        path.mkdir(parents=True)
        git(path, "init", "-q", f"--initial-branch={branch}")
        commit(path, files, "Start")
        return path

    def project(self, files=CALC, test=PYTEST, **options):
        """A project on the stand-in GitHub."""
        url = self.github.host(SLUG, self.checkout(files))
        checks = [{"command": test}] if test else []
        return self.call(
            "add_project", **{"name": "calc", "source": url, "setup": "", "checks": checks, **options}
        )

    def push(self, files, branch="main", slug=SLUG):
        """A colleague pushes a commit."""
        path = self.root / f"colleague-{time.time_ns()}"
        git(self.root, "clone", "-q", "--branch", branch, self.github.path(slug), path)
        commit(path, files, "A colleague's change")
        git(path, "push", "-q")
        return git(path, "rev-parse", "HEAD")

    def ticket(self, script=None, title="Fix add", **fields):
        self.model.scripts[title] = script or story()
        return self.call("add_ticket", **{"title": title, "criteria": ["add(2, 3) is 5"], **fields})["id"]

    def start(self, script=None, **fields):
        return self.call("move_ticket", id=self.ticket(script, **fields), column="in_progress")["id"]

    def run(self, script=None, **fields):
        return self.settled(self.start(script, **fields))

    def resume(self, ticket, **arguments):
        return self.settled(self.call("resume_ticket", id=ticket["id"], **arguments)["id"])

    def script(self, stage, *turns, title="Fix add"):
        """More turns for a ticket that has run."""
        self.model.scripts[title].setdefault(stage, []).extend(turns)

    def revise(self, *turns, ticket_id=1):
        self.script("revise", *turns, title=self.show(ticket_id)["title"])
        self.call("move_ticket", id=ticket_id, column="in_review")
        return self.settled(ticket_id)

    def looked_at(self, ticket_id=1):
        """The ticket, after a look at GitHub and at whatever that starts."""
        self.call("check_pulls")
        return self.settled(ticket_id)

    def show(self, ticket_id):
        return self.call("show_ticket", id=ticket_id)

    def when(self, ticket_id, seconds=60, *, every=0.02, **expected):
        def matching():
            ticket = self.show(ticket_id)
            return expected.items() <= ticket.items() and ticket

        return wait_for(matching, seconds, every=every)

    def settled(self, ticket_id, seconds=60):
        """Looks seldom, since each look takes the database from the run."""
        return self.when(ticket_id, seconds, every=0.08, activity=None)

    def events(self, ticket_id, *kinds):
        events = self.call("events", ticket_id=ticket_id, after=0, limit=10_000)
        return [event for event in events if not kinds or event["kind"] in kinds]

    def log(self, ticket_id, *kinds):
        return "".join(event["text"].removesuffix("\n") + "\n" for event in self.events(ticket_id, *kinds))

    def prompts(self, stage):
        return [
            each.prompt for each in self.model.requests if each.stage == stage and not each.replies_so_far
        ]

    def told_to_model(self):
        return json.dumps([request.body for request in self.model.requests], ensure_ascii=False)

    def pushed(self, ticket, path):
        return self.github.git(SLUG, "show", f"{ticket['branch']}:{path}")

    def pushed_files(self, ticket):
        return self.github.git(SLUG, "ls-tree", "-r", "--name-only", ticket["branch"]).splitlines()

    def branches(self):
        return self.github.git(SLUG, "for-each-ref", "--format=%(refname:short)").split()

    def cli(self, *arguments, stdin=""):
        argv = [BIN / "felix", *map(str, arguments)]
        return subprocess.run(
            argv, input=stdin, capture_output=True, text=True, cwd=self.root, timeout=120, check=False
        )

    def cli_json(self, *arguments):
        run = self.cli(*arguments, "--json")
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout)

    def spawn(self, program, *arguments):
        """A process in a group of its own, as under a shell. Its output collects in `process.output`."""
        output = self.root / f"output-{time.time_ns()}"
        with output.open("w") as file:
            process = subprocess.Popen(
                [BIN / program, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                cwd=self.root,
                start_new_session=True,
            )
        process.output = output.read_text
        self.callback(_end, process)
        return process

    def board(self, *arguments):
        process = self.spawn("felix", *(arguments or ["board"]), "--headless", "--port", 0)
        process.link = link_of(process)
        return process


def plain_marimo(world, name="board"):
    port = free_port()
    process = world.spawn(
        "marimo", "run", PROJECT_ROOT / f"notebooks/{name}.py", "--headless", "--port", port
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(is_listening)
    return process, f"http://127.0.0.1:{port}"


def printed(process, pattern, seconds=60):
    def found():
        assert process.poll() is None, process.output()
        return re.search(rf"{pattern}(?=\n)", without_colour(process.output()))

    return wait_for(found, seconds)[0]


def link_of(process, seconds=60):
    return printed(process, r"http://\S+#key=\S+", seconds)


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _end(process):
    process.send_signal(signal.SIGINT)
    try:
        process.wait(10)
    finally:
        process.kill()
