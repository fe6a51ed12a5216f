"""Labels, priority, search, the archive, and undo."""

import threading
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import felix
from felix.demo.script import Wait
from felix.domain.errors import FelixError
from tests.support.stories import EXPLORE, story, turn
from tests.support.world import wait_for


def listed(world, **filters):
    return [ticket["id"] for ticket in world.call("list_tickets", **filters)]


@pytest.fixture
def three(world):
    world.project()
    world.ticket(title="Fix ВХОД", description="100% of the_logins fail", labels=["Bug", " bug ", 'ü "x"'])
    world.ticket(title="Export", criteria=['It says "done"'], priority="high")
    world.ticket(title="Ticket #1 again")
    return world


def test_search_finds_every_word_in_any_case_and_takes_it_as_text(three):
    for text, found in {
        "вход FAIL": [1],
        "100%": [1],
        "%": [1],
        "e_l": [1],
        "x_o": [],
        '"done"': [2],
        "BUG": [1],
        "#1": [1],
        "'; DROP TABLE tickets; --": [],
        '","': [],
    }.items():
        assert three.call("search_tickets", text=text) == listed(three, search=text) == found, text


def test_a_label_keeps_its_first_spelling_and_filters_in_any(three):
    assert three.show(1)["labels"] == ["Bug", 'ü "x"']
    assert three.cli_json("ticket", "label", 2, "#3", "--add", "BUG")[0]["labels"] == ["Bug"]
    three.call("label_tickets", ids=[1], remove=["bug"])
    assert (listed(three, label="bug"), listed(three, label='Ü "X"'), listed(three, priority="high")) == (
        [2, 3],
        [1],
        [2],
    )
    with pytest.raises(FelixError, match="the limit is 20"):
        three.call("label_tickets", ids=[1, 2], add=list(map(str, range(20))))
    assert three.show(2)["labels"] == ["Bug"]


def test_many_move_together_or_not_at_all_and_undo_puts_each_back_in_its_place(three):
    with pytest.raises(FelixError, match="no ticket 9"):
        three.call("move_tickets", ids=[1, 9], column="todo")
    three.call("move_tickets", ids=[3, 1], column="done")
    assert (listed(three, column="done"), listed(three, column="backlog")) == ([3, 1], [2])
    three.call("delete_tickets", ids=[1, 2])
    assert (listed(three), listed(three, shelf="deleted")) == ([3], [2, 1])
    for command, arguments in {
        "move_ticket": {"column": "in_progress"},
        "edit_ticket": {"title": "x"},
    }.items():
        with pytest.raises(FelixError, match="is deleted"):
            three.call(command, id=2, **arguments)

    three.call("undo")
    three.call("undo")
    assert listed(three, column="backlog") == [1, 2, 3]
    assert not three.show(2)["cancelled"]
    with pytest.raises(FelixError, match="nothing to undo"):
        three.call("undo")


def test_any_series_of_changes_is_undone_to_the_very_board_that_it_began_with(three):
    ids = st.lists(st.integers(1, 3), min_size=1, max_size=3)
    one, column = st.integers(1, 3), st.sampled_from(["backlog", "todo", "done"])
    labels = st.lists(st.sampled_from(["bug", "new"]), max_size=2)
    arguments = {
        "move_ticket": {"id": one, "column": column, "before": st.integers(0, 3)},
        "move_tickets": {"ids": ids, "column": column},
        "cancel_ticket": {"id": one},
        "label_tickets": {"ids": ids, "add": labels, "remove": labels},
        "prioritise_tickets": {"ids": ids, "priority": st.sampled_from(["low", "high"])},
        **{f"{verb}_tickets": {"ids": ids} for verb in ("archive", "delete", "restore")},
    }
    change = st.one_of(
        st.tuples(st.just(name), st.fixed_dictionaries(each)) for name, each in arguments.items()
    )
    start = three.call("list_tickets")

    @settings(max_examples=30)
    @given(st.lists(change, max_size=8))
    def undone(changes):
        for command, values in changes:
            with suppress(FelixError):
                three.call(command, **values)
        with pytest.raises(FelixError, match="nothing to undo"):
            while True:
                three.call("undo")
        assert three.call("list_tickets") == start

    undone()


def test_undo_is_ones_own_and_never_takes_back_what_another_did_since(three):
    ada = felix.connect(token=three.call("add_person", name="Ada")["token"])
    three.call("move_ticket", id=1, column="todo")
    with pytest.raises(FelixError, match="nothing to undo"):
        ada.call("undo")
    ada.call("move_ticket", id=1, column="done")
    with pytest.raises(FelixError, match="#1 has changed since"):
        three.call("undo")
    assert three.show(1)["column"] == "done"


def test_the_archive_and_the_bin_outlive_the_board(three):
    three.cli_json("ticket", "archive", 1)
    three.cli_json("ticket", "delete", 2)
    three.connection.close()
    assert [each["id"] for each in three.cli_json("ticket", "list", "--deleted")] == [2]
    restored = three.cli_json("ticket", "restore", 1, 2)
    assert [(each["column"], each["shelf"], each["cancelled"]) for each in restored] == [
        ("backlog", None, False)
    ] * 2


@pytest.mark.slow
def test_undo_returns_a_card_to_dev_complete_or_blocked_only_while_that_is_still_true(world):
    world.project()
    finished = world.run()
    world.call("delete_tickets", ids=[1])
    assert world.show(1)["worktree"] is None
    [back] = world.call("undo")
    assert [back[name] for name in ("column", "proof", "needs", "pr_url")] == [
        "dev_complete",
        "proven",
        "review",
        finished["pr_url"],
    ]

    held = threading.Event()
    blocked = world.run(story(explore=[turn(blocked="Which?"), [Wait(held.is_set), *EXPLORE]]), title="Asks")
    world.call("move_ticket", id=2, column="todo")
    assert world.call("undo")[0]["blocked_reason"] == blocked["blocked_reason"]
    world.call("move_ticket", id=2, column="in_progress")
    world.when(2, activity="running")
    with pytest.raises(FelixError, match="cannot go back to Blocked"):
        world.call("undo")
    with pytest.raises(FelixError, match="being worked on"):
        world.call("archive_tickets", ids=[2])
    world.call("move_ticket", id=2, column="backlog")
    world.call("undo")
    world.when(2, activity="running", column="in_progress")


def test_a_free_slot_takes_the_highest_priority(world):
    world.project()
    for title in "ABCDE":
        world.start(story(explore=[[Wait(lambda: False)]]), title=title)
    wait_for(lambda: [each["activity"] for each in world.call("list_tickets")].count("running") == 3)
    world.cli_json("ticket", "priority", 5, "URGENT")
    world.call("move_ticket", id=1, column="todo")
    world.when(5, activity="running")
    assert world.show(4)["activity"] == "queued"
