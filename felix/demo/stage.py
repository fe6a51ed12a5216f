"""Set the stage for `felix demo`: a throwaway home, the sample repository and the scripted model."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from felix.client.connection import Connection
from felix.demo.improvising import DemoModel
from felix.demo.model import KEY
from felix.demo.past import add_synthetic_past
from felix.demo.tickets import TICKETS
from felix.git.clone import FALLBACK_IDENTITY
from felix.git.runner import Git
from felix.sandbox.environment import PROXIES

SAMPLE = Path(__file__).parent / "sample"


@contextmanager
def demo_home() -> Iterator[None]:
    """Points this whole process at the stage, and away from the user's keys."""
    model = DemoModel()
    with tempfile.TemporaryDirectory(prefix="felix-demo-") as root, closing(model):
        for name in ("GITHUB_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_MODEL", "FELIX_NOTIFY", *PROXIES):
            os.environ.pop(name, None)
        os.environ.update(FELIX_HOME=f"{root}/home", ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=model.url)
        # The sample's tests run on Felix's own Python, which has pytest.
        os.environ["PATH"] = os.pathsep.join(
            [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]
        )
        yield


def start_tickets(connection: Connection) -> None:
    connection.call("edit_settings", changes={"demo": True})
    source = _sample_repository(connection.home.data.parent / "shop")
    test = "python -m pytest -q --tb=short"
    connection.call("add_project", name="shop", source=str(source), setup="", checks=[{"command": test}])
    added = [
        connection.call(
            "add_ticket",
            title=each.title,
            description=each.description,
            criteria=each.criteria,
            column="todo",
            labels=each.labels,
            priority=each.priority,
        )
        for each in TICKETS
    ]
    assert connection.engine is not None
    add_synthetic_past(connection.engine.store)
    for ticket, card in zip(TICKETS, added, strict=True):
        if ticket.starts:
            connection.call("move_ticket", id=card["id"], column="in_progress")


def _sample_repository(path: Path) -> Path:
    shutil.copytree(SAMPLE, path, ignore=shutil.ignore_patterns("__pycache__"))
    git = Git(path, FALLBACK_IDENTITY)
    git.init("--initial-branch=main")
    git("add", "-A")
    git("commit", "-q", "-m", "Add the shop")
    return path
