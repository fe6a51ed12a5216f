import os
import random
import threading
from contextlib import suppress

import psutil

from felix.domain.projects import Grants
from felix.domain.stops import Interrupted, StopSignal
from felix.home.paths import Home
from felix.home.workspace import ProjectPlaces, TicketPlaces
from felix.sandbox.sandbox import Sandbox
from tests.support.world import is_alive, wait_for


def test_a_command_that_is_stopped_while_its_sandbox_starts_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("felix.sandbox.process.POLL_SECONDS", 0.0005)
    places = TicketPlaces(ProjectPlaces(tmp_path / "project"), 1)
    places.create()
    places.worktree.mkdir(parents=True)
    places.private_git_pointer.touch()
    marker, chance = f"60.{os.getpid()}", random.Random(1)
    for _ in range(100):
        stop = StopSignal()

        def stop_soon(*_, stop=stop, **__):
            threading.Timer(chance.uniform(0, 0.02), stop.set).start()

        with suppress(Interrupted):
            Sandbox(Home.at(tmp_path / "home"), places, Grants(), stop, stop_soon).run(
                f"sleep {marker}", by="agent", timeout=30
            )

    def survivors():
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if marker in str(each.info["cmdline"]) and is_alive(each)]

    wait_for(lambda: not survivors(), seconds=5)
