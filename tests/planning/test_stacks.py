"""Tickets that build on each other, from the first wait to the last merge."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from felix.demo.script import shell
from felix.domain.errors import FelixError
from felix.domain.proposals import only_these
from felix.domain.reports import Proposed
from tests.standins.github import Token
from tests.support.stories import EXPLORE, PYTEST, feature, proposed, put, revision, story, turn
from tests.support.world import SLUG, git, wait_for


def at_rest(world):
    """After everything that looking at GitHub starts, and whatever that starts in turn."""

    def is_still():
        before = world.call("list_tickets")
        world.call("check_pulls")
        return not world.call("list_tickets", active=True) and before == world.call("list_tickets")

    wait_for(lambda: not world.call("list_tickets", active=True) and is_still(), 120)
    assert [each["blocked_reason"] for each in world.call("list_tickets", column="blocked")] == []


def own_files(world, ticket_id):
    return [each["path"] for each in world.call("show_diff", id=ticket_id)["files"]]


@pytest.mark.slow
def test_a_stack_follows_a_revision_and_a_squash_of_lines_that_it_has_changed_since(world):
    world.project()
    script = feature("a", "ONE = 1\n")
    script["explore"] = [turn(blocked="Really?"), EXPLORE]
    world.ticket(script, title="a")
    world.start(feature("b", also=[put("a.py", "ONE = 1  # b was here\n")]), title="b", after=[1])
    world.start(feature("c"), title="c", after=[2])
    assert world.show(3)["pause_reason"] == "Waits for #2. #1 is in Backlog."
    with pytest.raises(FelixError, match=r"cycle: (#\d waits for ){3}#\d"):
        world.call("set_dependencies", id=1, after=[3])
    assert world.cli("ticket", "run", 1, 2, 3).returncode == 1
    assert world.show(3)["pause_reason"] == "Waits for #2. #1 is blocked."

    world.resume({"id": 1})
    at_rest(world)
    a, b, c = world.github.pulls
    assert (b["base"], c["base"], own_files(world, 3)) == (a["head"], b["head"], ["c.py", "tests/test_c.py"])
    assert "must be merged first" in b["body"]
    with pytest.raises(FelixError, match="built on #1"):
        world.call("merge_ticket", id=2, anyway=True)
    with pytest.raises(FelixError, match="start over"):
        world.call("set_dependencies", id=3, after=[])

    world.script("revise", revision(put("NOTES", "From a's revision.\n")), title="a")
    world.resume({"id": 1}, reply="Add notes.")
    requests = len(world.model.requests)
    at_rest(world)
    assert "NOTES" in world.pushed_files(world.show(3))

    world.github.merge(1, "squash")
    at_rest(world)
    assert (b["base"], c["base"], "merged first" in b["body"]) == ("main", b["head"], False)
    assert own_files(world, 2) == ["a.py", "b.py", "tests/test_b.py"]
    for ticket_id in (2, 3):
        world.call("merge_ticket", id=ticket_id)
        at_rest(world)
    assert world.github.git(SLUG, "show", "main:a.py") == "ONE = 1  # b was here"
    assert (world.github.git(SLUG, "show", "main:c.py"), len(world.model.requests)) == ("VALUE = 1", requests)


@pytest.mark.slow
def test_predecessors_that_conflict_are_joined_first_and_a_local_stack_merges_in_any_order(world):
    checkout = world.checkout()
    world.call("add_project", name="calc", source=str(checkout), setup="", checks=[{"command": PYTEST}])
    for name in "ab":
        world.start(feature(name, also=[put("LIST", f"{name}\n")]), title=name)
    world.start(
        feature("c") | {"join": [turn(), turn(put("LIST", "a\nb\n"), summary="Kept both.")]},
        title="c",
        after=[1, 2],
    )
    at_rest(world)
    assert "markers remain in `LIST`" in world.prompts("join")[1]
    assert own_files(world, 3) == ["c.py", "tests/test_c.py"]
    assert "Kept both" in world.show(3)["evidence"]["disclosures"][0]

    world.script("revise", revision(put("LIST", "a\nb\n")), title="a")
    world.script("revise", *[revision(put("LIST", "a\nb\n"))] * 2, title="c")
    for ticket_id in (2, 1, 3):
        world.call("merge_ticket", id=ticket_id, method="squash")
        at_rest(world)
    assert ((checkout / "LIST").read_text(), (checkout / "c.py").exists()) == ("a\nb\n", True)
    assert git(checkout, "rev-list", "--count", "main") == "4"


def local_stack(world, top, **fields):
    checkout = world.checkout()
    world.call("add_project", name="calc", source=str(checkout), setup="", checks=[{"command": PYTEST}])
    world.start(feature("a"), title="a")
    world.start(top, title="b", after=[1], **fields)
    at_rest(world)
    return checkout


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_merging_the_top_of_a_stack_by_hand_lands_all_of_it(world, how):
    checkout = local_stack(world, feature("b", also=[put("a.py", "VALUE = 2\n")]))
    git(checkout, "merge", "-q", how, "--no-commit", world.show(2)["branch"])
    git(checkout, "commit", "-qm", "Both")
    at_rest(world)
    ends = [
        (each["column"], each["review"]["state"], each["review"]["base"]) for each in map(world.show, (1, 2))
    ]
    assert ends == [("done", "merged", "main")] * 2


@pytest.mark.slow
@pytest.mark.parametrize("has_later_commit", [False, True])
def test_so_does_pushing_it_to_the_base_branch_on_github(world, has_later_commit):
    world.project()
    for ticket_id, name in enumerate("abc"):
        world.start(feature(name), title=name, after=[ticket_id] * bool(ticket_id))
    at_rest(world)
    world.connection.close()
    bottom, *_, top = world.github.pulls
    world.github.git(SLUG, "update-ref", "refs/heads/main", top["talk"].head)
    # GitHub closes those that are based on the branch which now holds them.
    bottom.update(state="closed", merged="merge", last_commit=bottom["talk"].head)
    if has_later_commit:
        world.push({"LATER": "Not merged.\n"}, branch=top["head"])
    world.start_engine()
    at_rest(world)
    tickets = list(map(world.show, (1, 2, 3)))
    last = "dev_complete" if has_later_commit else "done"
    assert [each["column"] for each in tickets] == ["done", "done", last]
    assert [each["review"]["base"] for each in tickets] == ["main"] * 3
    assert ["still open" in (each["notice"] or "") for each in tickets] == [False, True, not has_later_commit]


@pytest.mark.slow
def test_a_stack_that_undoes_itself_is_not_taken_for_merged(world):
    gone = {"test": "tests/test_a.py::test_a", "reason": "Its module is gone."}
    local_stack(
        world, story(implement=[turn(shell("rm a.py tests/test_a.py"), retired=[gone])]), kind="chore"
    )
    assert [world.show(each)["column"] for each in (1, 2)] == ["dev_complete"] * 2


@pytest.mark.slow
def test_a_stack_in_a_fork_opens_upstream_on_the_base_branch(world):
    world.project()
    world.github.host("octo/calc", world.user_home / "code/calc")
    world.github.forks["octo/calc"] = SLUG
    world.github.tokens = dict.fromkeys(world.github.tokens, Token(only_to="octo/"))
    world.start(feature("a"), title="a")
    world.run(feature("b"), title="b", after=[1])
    assert [pull["base"] for pull in world.github.pulls] == ["main", "main"]
    assert "its commits show in this diff" in world.github.pulls[1]["body"]


@pytest.mark.slow
def test_new_work_waits_while_the_projects_limit_of_pull_requests_is_reached(world):
    world.project(policy={"most_open": 1})
    for name in "abc":
        world.start(feature(name), title=name)
    assert "allows 1 pull request" in world.show(2)["pause_reason"]
    world.settled(1)
    assert [world.show(each)["activity"] for each in (2, 3)] == ["waiting", "waiting"]
    world.call("merge_ticket", id=1)
    world.settled(2)
    assert world.show(3)["activity"] == "waiting"
    assert world.resume({"id": 3})["column"] == "dev_complete"


def test_a_goal_is_split_sent_back_edited_and_accepted_once(world):
    world.project(setup="exit 1")
    circle = turn(tickets=[proposed("a", 2), proposed("b", 1)])
    three = turn(summary="Three slices.", tickets=[proposed("a"), proposed("b", 1), proposed("c", 2)])
    world.model.scripts["Add three modules"] = {"decompose": [circle, turn(tickets=[proposed("a")]), three]}
    world.cli_json("goal", "Add three modules\n\nEach in a file of its own.")
    world.when(1, activity="approval")
    assert all(
        part in world.prompts("decompose")[index]
        for index, part in enumerate(("file of its own", "That would be a cycle"))
    )
    world.call("resume_ticket", id=1, reply="All three, please.")
    assert "+### 3. c (after 2)" in wait_for(lambda: (world.show(1)["gate"] or [])[1:])[0]["changes"]

    goal = world.cli_json("ticket", "approve", 1, "--only", 1, "--only", 3)
    assert (goal["column"], goal["worktree"], goal["notice"]) == (
        "done",
        None,
        "It became 2 tickets: #2, #3.",
    )
    assert [
        (each["title"], each["after"], each["parent"])
        for each in world.call("list_tickets", column="backlog")
    ] == [("a", [], 1), ("c", [2], 1)]
    for command, arguments in (("approve_ticket", {}), ("move_ticket", {"column": "in_progress"})):
        with pytest.raises(FelixError, match="has made its tickets"):
            world.call(command, id=1, **arguments)


def test_suggestions_cite_real_files_repeat_no_ticket_and_never_accept_themselves(world):
    world.project(policy={"autopilot": True})
    world.ticket(story(), title="Validate the inputs of add")
    ideas = [
        proposed("Validate input of add", files=["calc.py"]),
        proposed("Cache everything", files=["cache.py"]),
        proposed("Test double with negatives", files=["./calc.py:5", "nope.py"]),
    ]
    world.model.scripts["Suggest improvements"] = {"suggest": [turn(tickets=ideas)]}
    world.cli_json("suggest", "tests")
    [kept] = world.when(2, activity="approval")["gate"][0]["tickets"]
    assert (kept["title"], kept["files"]) == ("Test double with negatives", ["calc.py"])
    assert "#1: Validate the inputs of add" in world.prompts("suggest")[0]
    assert "repeats #1" in world.log(2)
    world.call("approve_ticket", id=2)
    assert world.show(3)["description"] == "Files: `calc.py`"


@given(st.data(), st.integers(1, 7))
def test_leaving_proposals_out_keeps_the_order_among_the_rest(data, size):
    def before(tickets, place):
        return {
            each
            for other in tickets[place - 1].after
            for each in (tickets[other - 1].title, *before(tickets, other))
        }

    tickets = [
        Proposed(title=str(n), after=data.draw(st.lists(st.integers(1, n - 1), max_size=2)) if n > 1 else [])
        for n in range(1, size + 1)
    ]
    places = sorted(data.draw(st.sets(st.integers(1, size))))
    kept = only_these(tickets, places)
    for new, old in enumerate(places, start=1):
        assert before(kept, new) == before(tickets, old) & set(map(str, places))


def test_a_ticket_cannot_build_on_one_that_is_bound_for_another_branch(quiet_world):
    quiet_world.project()
    quiet_world.github.git(SLUG, "branch", "release", "main")
    quiet_world.call("add_ticket", title="a")
    with pytest.raises(FelixError, match="would bring main into release"):
        quiet_world.call("add_ticket", title="b", after=[1], base="release")


@pytest.mark.slow
def test_work_merged_only_into_an_abandoned_branch_is_not_built_on(world):
    world.project()
    world.start(feature("a"), title="a")
    world.start(feature("b"), title="b", after=[1])
    at_rest(world)
    world.github.merge(2, "squash")
    at_rest(world)
    world.call("restart_ticket", id=1)
    assert "Its work is only on felix/1-a" in world.show(2)["notice"]
    with pytest.raises(FelixError, match="#2 was merged only into felix/1-a"):
        world.call("add_ticket", title="c", after=[2])


@pytest.mark.slow
def test_a_cancelled_predecessor_blocks_and_one_dragged_to_done_is_still_watched(world):
    world.project()
    world.start(feature("a"), title="a")
    world.start(feature("b") | {"plan": [turn(summary="Do it.")]}, title="b", after=[1], plan=True)
    world.when(2, activity="approval")
    world.call("cancel_ticket", id=1)
    world.call("approve_ticket", id=2)
    assert "#1 was cancelled" in world.when(2, column="blocked")["blocked_reason"]
    assert len(world.github.pulls) == 1

    world.call("move_ticket", id=1, column="todo")
    world.call("move_ticket", id=1, column="done")
    world.resume({"id": 2})
    world.github.merge(1, "squash")
    at_rest(world)
    assert world.github.pulls[1]["base"] == "main"


@pytest.mark.slow
@pytest.mark.parametrize(("order", "is_stranded"), [((1, 2), True), ((2, 1), False)])
def test_a_card_says_when_it_was_merged_into_a_branch_that_was_merged_already(world, order, is_stranded):
    world.project()
    world.start(feature("a"), title="a")
    world.start(feature("b"), title="b", after=[1])
    at_rest(world)
    world.connection.close()
    assert all(world.github.merge(number) for number in order)
    world.start_engine()
    at_rest(world)
    assert ("b.py" not in world.github.git(SLUG, "ls-tree", "--name-only", "main")) == is_stranded
    assert ("has not reached main" in (world.show(2)["notice"] or "")) == is_stranded
