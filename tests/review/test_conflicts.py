"""Conflicts are avoided, predicted and resolved."""

import threading

import pytest

from felix.demo.script import Wait, shell
from tests.support.stories import BUGGY, CALC, FIX, FIXED, WRITE_TESTS, put, revision, story, turn
from tests.support.world import SLUG


def expecting(*files, **stages):
    return story(explore=[turn(files=list(files))], **stages)


@pytest.mark.slow
def test_a_ticket_that_would_collide_waits_without_a_slot_unless_the_user_overrides_it(world):
    world.project()
    may_finish = threading.Event()
    world.start(expecting("./calc.py", write_tests=[[Wait(may_finish.is_set), *WRITE_TESTS]]))
    world.when(1, stage="write-tests")
    for title, files in (("Second", ["calc.py", "tests"]), ("Third", ["calc.py"])):
        waiting = world.when(world.start(expecting(*files), title=title), activity="waiting")
        assert (waiting["pause_reason"], waiting["waits_for"]) == (
            "Waits for #1, which is changing calc.py.",
            [1],
        )

    assert world.resume({"id": 3})["column"] == "dev_complete"
    assert world.show(2)["activity"] == "waiting"
    may_finish.set()
    assert world.settled(2)["column"] == "dev_complete"
    assert len(world.prompts("explore")) == 3


@pytest.mark.slow
def test_branches_that_conflict_say_so_and_the_later_one_is_resolved_when_the_first_merges(world):
    world.project()
    world.run()
    other = FIXED.replace("a + b", "b + a")
    world.run(story(implement=[turn(put("calc.py", other), put("OTHER", "Only here.\n"))]), title="Other way")
    world.run(story(implement=[FIX]), title="Same way")
    world.call("check_pulls")
    assert [world.show(each)["review"]["collides_with"] for each in (1, 2, 3)] == [[2], [1, 3], [2]]

    world.script("revise", revision(), revision(put("calc.py", FIXED)), title="Other way")
    world.call("merge_ticket", id=1)
    ticket = world.looked_at(2)
    assert "conflict markers remain in `calc.py`" in world.prompts("revise")[0]
    assert "conflict markers remain in calc.py" in world.prompts("revise")[1]
    assert (ticket["column"], ticket["proof"], ticket["published"][-1]["cause"]) == (
        "dev_complete",
        "proven",
        "conflict",
    )
    assert world.looked_at(2)["review"].items() >= {"conflicts": [], "collides_with": []}.items()
    assert [file["path"] for file in world.call("show_diff", id=2)["files"]] == ["OTHER"]
    assert world.call("merge_ticket", id=2)["column"] == "done"


def test_a_conflict_is_only_shown_where_resolving_is_off_or_its_revision_was_dropped(world):
    world.project(policy={"resolve_conflicts": False})
    world.run()
    world.push({"calc.py": BUGGY.replace("a - b", "a - b  # Hm.")})
    assert (world.looked_at()["review"]["conflicts"], world.events(1, "revision")) == (["calc.py"], [])

    world.script("revise", revision(blocked="Which side is right?"))
    world.call("edit_project", name="calc", policy={"resolve_conflicts": True})
    assert world.looked_at()["blocked_reason"] == "Which side is right?"
    world.call("drop_revision", id=1)
    assert (world.looked_at()["column"], len(world.events(1, "revision"))) == ("dev_complete", 1)


def test_the_base_merged_in_by_a_person_is_no_part_of_the_change(world):
    world.project()
    branch = world.run()["branch"]
    world.push({"NEWS": "From main.\n"})
    tree = world.github.git(SLUG, "merge-tree", "--write-tree", branch, "main")
    identity = ("-c", "user.name=Pat", "-c", "user.email=pat@example.com")
    merged = world.github.git(
        SLUG, *identity, "commit-tree", "-p", branch, "-p", "main", "-m", "Update", tree
    )
    world.github.git(SLUG, "update-ref", f"refs/heads/{branch}", merged)
    world.call("move_ticket", id=1, column="in_progress")
    assert world.settled(1)["proof"] == "proven"
    assert "NEWS" not in world.github.pulls[0]["body"]


@pytest.mark.slow
def test_a_conflict_that_leaves_no_marker_is_explained_checked_reviewed_and_disclosed(world):
    world.project({**CALC, "logo.bin": "\0first"})
    world.run(story(implement=[turn(put("calc.py", FIXED), shell("printf '\\0ours' > logo.bin"))]))
    world.script("revise", revision())
    tip = world.push({"logo.bin": "\0theirs"})
    ticket = world.looked_at()
    assert f"main ({tip[:10]}) changed logo.bin" in world.prompts("revise")[0]
    assert (ticket["column"], world.log(1, "verdict").count("Green.")) == ("dev_complete", 2)
    assert all(
        "changed logo.bin" in text for text in (world.prompts("review")[1], world.github.pulls[0]["body"])
    )
