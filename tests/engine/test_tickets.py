import pytest

from felix.domain.errors import FelixError


@pytest.fixture
def board(world):
    world.project()
    return world


def order(board, column="backlog"):
    return [ticket["id"] for ticket in board.call("list_tickets", column=column)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"title": "  \t "}, "The title is empty"),
        ({"title": "two\nlines"}, "one line"),
        ({"title": "x" * 501}, "501 characters, and the limit is 500"),
        ({"title": "x", "description": "x" * 200_001}, "the limit is 200,000"),
        ({"title": "x", "criteria": ["x"] * 101}, "101 criteria"),
        ({"title": "x", "project": "clac"}, "no project named 'clac'. The projects are: calc"),
        ({"title": "x", "kind": "bug"}, "kind: Input should be 'change', 'refactor' or 'chore'"),
        ({"title": "x", "column": "dev_complete"}, "column: Input should be 'backlog' or 'todo'"),
        ({"title": "x", "colour": "red"}, "colour: Extra inputs"),
    ],
)
def test_a_bad_ticket_is_refused_with_the_cause(board, fields, message):
    with pytest.raises(FelixError, match=message):
        board.call("add_ticket", **fields)
    assert board.call("list_tickets") == []


def test_text_is_stored_as_it_was_written(board):
    text = {"title": "'); DROP TABLE tickets; -- 🔥", "description": "null", "criteria": ['["a"]', "1"]}
    assert text.items() <= board.show(board.call("add_ticket", **text)["id"]).items()


@pytest.mark.parametrize(
    ("column", "message"),
    [("dev_complete", "Only Felix"), ("blocked", "Only Felix"), ("in_review", "this one is in Backlog")],
)
def test_an_illegal_move_says_why_and_changes_nothing(board, column, message):
    before = board.show(board.ticket())
    with pytest.raises(FelixError, match=message):
        board.call("move_ticket", id=1, column=column)
    assert board.show(1) == before


def test_cards_can_be_reordered_for_ever(board):
    for _ in range(3):
        board.ticket()
    for _ in range(40):  # Each round halves one gap twice, past what a float can hold.
        board.call("move_ticket", id=3, column="backlog", before=2)
        assert order(board) == [1, 3, 2]
        board.call("move_ticket", id=2, column="backlog", before=3)
        assert order(board) == [1, 2, 3]
    board.call("move_ticket", id=1, column="backlog", before=0)
    assert order(board) == [2, 3, 1]


def test_an_edit_does_not_overwrite_another_unseen(board):
    revision = board.show(board.ticket())["revision"]
    board.call("edit_ticket", id=1, title="Mine", revision=revision)
    with pytest.raises(FelixError, match="edited elsewhere"):
        board.call("edit_ticket", id=1, title="Theirs", revision=revision)
    assert board.show(1)["title"] == "Mine"


def test_a_subscriber_gets_a_snapshot_then_changes_and_is_told_of_a_gap(board):
    snapshot = board.call("snapshot")
    board.call("move_ticket", id=board.ticket(), column="todo")
    changes = board.call("watch", epoch=snapshot["epoch"], after=snapshot["number"])
    assert [change["cards"][0]["column"] for change in changes] == ["backlog", "todo"]
    assert changes[-1]["cards"] == board.call("snapshot")["cards"]
    assert board.call("watch", epoch="of an earlier owner", after=0) is None
