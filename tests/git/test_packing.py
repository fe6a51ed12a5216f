import pytest

from felix.git.packing import TICKETS_BETWEEN_PACKINGS
from tests.support.stories import FIXED
from tests.support.world import git


@pytest.mark.slow
def test_a_clone_that_many_tickets_have_used_is_packed_and_loses_nothing(world):
    world.project()
    world.run()
    clone = world.home.workspace / "calc/repo-main"
    for earlier in range(100, 100 + TICKETS_BETWEEN_PACKINGS):
        git(clone, "update-ref", f"refs/felix/tickets/{earlier}/run-1", "HEAD")
    (unreferenced := world.root / "unreferenced").write_text("Under no ref.")
    blob = git(clone, "hash-object", "-w", unreferenced)
    refs = set(git(clone, "for-each-ref", "refs/felix").splitlines())

    world.call("move_ticket", id=1, column="done")
    world.when(1, worktree=None)
    assert world.run(title="Fix add again")["proof"] == "proven"

    assert [each.name for each in clone.glob(".git/refs/felix/tickets/*")] == ["2"]
    assert refs <= set(git(clone, "for-each-ref", "refs/felix").splitlines())
    assert git(clone, "show", "refs/felix/tickets/1/run-1:calc.py") == FIXED.strip()
    assert git(clone, "cat-file", "blob", blob) == "Under no ref."
    assert not (clone / ".git/objects" / blob[:2] / blob[2:]).exists()
