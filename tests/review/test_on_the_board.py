"""A local project is reviewed and merged with no GitHub."""

import pytest

from felix.demo.script import shell
from felix.domain.errors import FelixError
from tests.support.stories import BUGGY, FIXED, PYTEST, commented, put, revision, story, turn
from tests.support.world import commit, git


@pytest.fixture
def checkout(world):
    path = world.checkout()
    world.call("add_project", name="calc", source=str(path), setup="", checks=[{"command": PYTEST}])
    return path


def lines(world, path, **options):
    diff = world.call("show_diff", id=1, **options)
    [file] = [each for each in diff["files"] if each["path"] == path]
    return world.call(
        "show_file_diff", id=1, old=diff["old"], new=diff["new"], path=path, old_path=file["old_path"]
    )["lines"]


@pytest.mark.slow
def test_comments_on_the_diff_are_revised_and_the_merge_never_disturbs_uncommitted_work(world, checkout):
    branch = world.run()["branch"]
    assert ["+", None, 2, [["", "    "], ["keyword", "return"], ["", " a + b"]]] in lines(world, "calc.py")
    for place, error in (
        ({"path": "nope.py"}, "does not touch"),
        ({"path": "calc.py", "line": 99}, "no line 99"),
    ):
        with pytest.raises(FelixError, match=error):
            world.call("add_comment", id=1, body="Lost?", **place)
    comment = world.cli_json("ticket", "comment", 1, "Say what it does.", "--on", "calc.py:2")
    world.call(
        "decide_comment",
        id=1,
        comment=world.call("add_comment", id=1, body="Oops.")["id"],
        decision="dismissed",
    )

    commit(checkout, {"NEWS": "The base moved.\n"})
    ticket = world.revise(revision(commented("Adds."), replies={comment["id"]: "Added a comment."}))
    assert all(
        part in world.prompts("revise")[0]
        for part in ("`calc.py:2`", "+    return a + b", "Say what it does.")
    )
    assert "Oops." not in world.told_to_model()
    reply = world.call("list_comments", id=1)[-1]
    assert (reply["thread"], reply["state"]) == (comment["id"], "reply")
    assert git(checkout, "rev-parse", branch)[:10] in reply["body"]
    assert [file["path"] for file in world.call("show_diff", id=1, revision=1)["files"]] == ["calc.py"]
    assert [line[0] for line in lines(world, "calc.py", revision=1)].count("-") == 0
    assert "Added a comment." in world.cli("ticket", "comments", 1).stdout

    (checkout / "calc.py").write_text("mine")
    before = git(checkout, "rev-parse", "main")
    with pytest.raises(FelixError, match=r"uncommitted work in calc\.py"):
        world.call("merge_ticket", id=1)
    git(checkout, "checkout", "-q", "calc.py")
    (checkout / "tests/test_add.py").write_text("mine")
    with pytest.raises(FelixError, match="would be overwritten"):
        world.call("merge_ticket", id=1)
    assert ((checkout / "tests/test_add.py").read_text(), git(checkout, "rev-parse", "main")) == (
        "mine",
        before,
    )

    (checkout / "tests/test_add.py").rename(checkout / "untracked")
    assert world.call("merge_ticket", id=1)["column"] == "done"
    assert git(checkout, "rev-parse", "main") == ticket["review"]["proven"]
    assert (checkout / "calc.py").read_text().startswith(FIXED)
    assert (git(checkout, "status", "--short"), git(checkout, "branch", "--list", "felix/*")) == (
        "?? untracked",
        "",
    )
    assert lines(world, "calc.py")


def test_a_checkout_on_another_branch_is_left_as_it_is_and_a_moved_base_is_a_doubt(world, checkout):
    world.run()
    commit(checkout, {"NEWS": "The base moved.\n"})
    git(checkout, "switch", "-q", "-c", "mine")
    (checkout / "calc.py").write_text(f"{BUGGY}# Mine.\n")
    with pytest.raises(FelixError, match="main has moved since it was proven"):
        world.call("merge_ticket", id=1)
    world.call("merge_ticket", id=1, method="squash", anyway=True)
    assert git(checkout, "log", "--format=%s", "main") == "Make add add\nA change\nStart"
    assert (checkout / "calc.py").read_text() == f"{BUGGY}# Mine.\n"


def test_a_branch_squashed_by_hand_moves_its_card_to_done_and_one_that_was_only_reset_does_not(
    world, checkout
):
    ticket = world.run()
    git(checkout, "branch", "-f", ticket["branch"], "main")
    assert world.looked_at()["column"] == "dev_complete"
    with pytest.raises(FelixError, match="no longer holds any change"):
        world.call("merge_ticket", id=1, anyway=True)

    git(checkout, "merge", "--squash", ticket["review"]["proven"])
    git(checkout, "commit", "-q", "-m", "By hand")
    commit(checkout, {"calc.py": FIXED.replace("a + b", "b + a")})
    world.call("check_pulls")
    assert world.when(1, column="done")["review"]["state"] == "merged"


def test_renames_binaries_odd_names_and_long_files_all_show(world, checkout):
    commit(checkout, {"old name.txt": "".join(f"{number}\n" for number in range(30))})
    odd = (
        "git mv 'old name.txt' ':new*é.txt' || mv 'old name.txt' ':new*é.txt'; printf '\\0\\1' > logo.bin; "
        "seq 2500 > long.txt"
    )
    world.run(
        story(implement=[turn(put("calc.py", FIXED), shell(f"{odd}; printf 'a\\r\\n-- b' >> ':new*é.txt'"))])
    )
    diff = world.call("show_diff", id=1)
    files = {each["path"]: each for each in diff["files"]}
    assert (files[":new*é.txt"]["old_path"], files[":new*é.txt"]["added"], files["logo.bin"]["binary"]) == (
        "old name.txt",
        2,
        True,
    )
    assert lines(world, ":new*é.txt")[-2:] == [["+", None, 31, [["", "a"]]], ["+", None, 32, [["", "-- b"]]]]
    last = world.call(
        "show_file_diff",
        id=1,
        old=diff["old"],
        new=diff["new"],
        path="long.txt",
        old_path="long.txt",
        start=2000,
    )
    assert (last["total"], last["lines"][-1][2]) == (2501, 2500)
