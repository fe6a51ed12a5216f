"""A snapshot takes short cuts where nothing has changed. None may miss a change."""

import time

import pytest

from felix.domain.stops import StopSignal
from felix.git.clone import Clone
from felix.git.worktree import Worktree
from felix.home.workspace import ProjectPlaces, TicketPlaces
from tests.support.stories import BUGGY, FIXED


@pytest.fixture
def worktree(quiet_world):
    places = TicketPlaces(ProjectPlaces(quiet_world.root), 1)
    worktree = Worktree(Clone(quiet_world.checkout().rename(places.project.clone), StopSignal()), places)
    worktree.create("felix/1", "HEAD")
    return worktree


def test_a_change_that_another_snapshot_has_staged_is_seen_and_undone(worktree):
    with worktree.showing() as before:
        assert worktree.snapshot() == before
        (worktree.path / "calc.py").write_text(FIXED)
        changed = Worktree(worktree.clone, worktree.places).snapshot()
        assert worktree.snapshot() == changed != before
    assert (worktree.path / "calc.py").read_text() == BUGGY


def test_a_file_that_became_an_empty_directory_comes_back(worktree):
    with worktree.showing():
        (worktree.path / "calc.py").unlink()
        (worktree.path / "calc.py").mkdir()
    assert (worktree.path / "calc.py").read_text() == BUGGY


def test_changes_in_the_second_of_the_checkout_are_seen_in_the_next(worktree):
    edited = BUGGY.replace("-", "+")
    assert edited != BUGGY
    (worktree.path / "calc.py").write_text(edited)
    time.sleep(1.1)
    assert worktree.clone.read(worktree.snapshot(), "calc.py").strip() == edited.strip()
