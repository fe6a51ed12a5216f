"""A snapshot takes short cuts where nothing has changed. None may miss a change."""

import os
import time

import pytest

from felix.domain.stops import StopSignal
from felix.git.clone import Clone
from felix.git.worktree import Worktree
from felix.home.workspace import ProjectPlaces, TicketPlaces
from tests.support.stories import BUGGY, FIXED
from tests.support.world import git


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


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_file_that_became_an_empty_directory_or_a_pipe_comes_back(worktree, make):
    with worktree.showing():
        (worktree.path / "calc.py").unlink()
        make(worktree.path / "calc.py")
    assert (worktree.path / "calc.py").read_text() == BUGGY


def test_changes_in_the_second_of_the_checkout_are_seen_in_the_next(worktree):
    edited = BUGGY.replace("-", "+")
    assert edited != BUGGY
    (worktree.path / "calc.py").write_text(edited)
    time.sleep(1.1)
    assert worktree.clone.read(worktree.snapshot(), "calc.py").strip() == edited.strip()


@pytest.mark.parametrize(
    ("stored", "attributes"), [(b"one\r\ntwo\r\n", b"text"), (b"one\r\ntwo\n", b"text eol=crlf")]
)
def test_a_file_committed_against_its_attributes_changes_only_when_it_is_edited(worktree, stored, attributes):
    clone, notes = worktree.clone, worktree.path / "notes.txt"
    for name, content in (("notes.txt", stored), (".gitattributes", b"*.txt %s\n" % attributes)):
        (clone.path / name).write_bytes(content)
        git(clone.path, "add", name)
    tree = clone.git("write-tree")
    worktree.create("felix/1", "HEAD", tree)
    notes.touch()
    assert worktree.snapshot() == tree
    notes.chmod(0o755)
    assert worktree.snapshot() != tree
    worktree.restore(tree)
    notes.write_bytes(b"one\r\nsix\r\n")
    assert [change.path for change in clone.changes(tree, worktree.snapshot())] == ["notes.txt"]
    worktree.restore(tree)
    assert (notes.read_bytes(), worktree.snapshot()) == (b"one\r\ntwo\r\n", tree)
