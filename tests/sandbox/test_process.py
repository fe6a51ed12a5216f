import os

import psutil
import pytest

from felix.domain.events import EventKind
from felix.domain.projects import Grants
from felix.domain.stops import Interrupted, StopSignal
from felix.home.paths import Home
from felix.home.workspace import ProjectPlaces, TicketPlaces
from felix.sandbox.sandbox import Sandbox


def test_the_whole_sandbox_is_in_the_one_process_group_that_felix_ends(tmp_path):
    """Its first process, in a group of its own, would outlive a kill that came as it started."""
    places = TicketPlaces(ProjectPlaces(tmp_path / "project"), 1)
    places.create()
    places.worktree.mkdir(parents=True)
    places.private_git_pointer.touch()
    stop, groups = StopSignal(), []

    def log(kind, _text, **_):
        if kind is EventKind.OUTPUT:
            children = psutil.Process().children(recursive=True)
            groups.extend(os.getpgid(each.pid) for each in children if "sleep 61" in " ".join(each.cmdline()))
            stop.set()

    with pytest.raises(Interrupted):
        Sandbox(Home.at(tmp_path / "home"), places, Grants(), stop, log).run(
            "echo started; sleep 61", by="agent", timeout=30
        )
    assert len(set(groups)) == 1
    assert groups[0] != os.getpgrp()
