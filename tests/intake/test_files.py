"""Files as people save them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from felix.domain.errors import FelixError
from felix.intake.files import read_tickets

JIRA = """Summary,Issue key,Issue id,Issue Type,Status,Labels,Labels,Description,Inward issue link (Blocks),Inward issue link (Blocks),Custom field (Acceptance Criteria),Status Category
Round tax,SHOP-1,10001,Bug,Open,a,b,"Half a cent, lost",,,"* 0.005 rounds up
* Totals add up",To Do
Show tax,SHOP-2,10002,Story,In Review,,,,SHOP-1,SHOP-3,,In Progress
Old work,SHOP-3,10003,Task,Shipped,,,,,,,Done
"""  # noqa: E501
LINEAR = """ID,Team,Title,Description,Status,Priority,Labels,Blocked by
ENG-7,Eng,'=SUM is shown raw,"Steps:
- [x] Seen
- [ ] It is escaped
```
- [ ] not this
```",Todo,High,"Bug, UI",
ENG-8,Eng,Dropped,,Canceled,,,ENG-7
"""


def read(text):
    return [(each.title, each.description, each.criteria) for each in read_tickets(text.encode()).tickets]


def test_jiras_and_linears_exports():
    assert read(JIRA) == [
        ("Round tax", "Half a cent, lost", ["0.005 rounds up", "Totals add up"]),
        ("Show tax", "", []),
    ]
    batch = read_tickets(JIRA.encode())
    assert (batch.after, batch.notes) == (
        {"key:SHOP-2": ["key:SHOP-1"]},
        ["Left out as done or cancelled: 1 row."],
    )
    [(title, _, criteria)] = read(LINEAR)
    assert (title, criteria) == ("=SUM is shown raw", ["It is escaped"])


@pytest.mark.parametrize("edge", ["|", ""])
def test_a_markdown_table_gives_no_ticket_for_its_rule(edge):
    rows = ["Title | Description", ":--- | ---:", "Round tax | Half a cent"]
    assert read("".join(f"{edge} {row} {edge}\n" for row in rows)) == [("Round tax", "Half a cent", [])]


@given(
    st.lists(st.tuples(*[st.text('ab ,;|"é-\n', max_size=8).map("{}x".format)] * 2), min_size=1, max_size=4),
    st.sampled_from(["| {} | {} |", "{} | {}", "|{} |{}"]),
    st.sampled_from(["", "# Backlog\n\n"]),
)
def test_a_markdown_cell_keeps_its_bars_quotes_and_lines(rows, layout, above):
    escaped = [[cell.replace("|", r"\|").replace("\n", "<br>") for cell in row] for row in rows]
    lines = [layout.format(*row) for row in [("Title", "Description"), ("---", ":-:"), *escaped]]
    expected = [(" ".join(title.split()), description.strip(), []) for title, description in rows]
    assert read(above + "\r\n".join(lines)) == expected


def test_a_markdown_table_in_a_cell_of_a_csv_file_stays_in_its_cell():
    table = "| Name | Size |\n|---|---|\n| a | 1 |"
    assert read(f'Title|Description\nSizes|"{table}"\n') == [("Sizes", table, [])]


@pytest.mark.parametrize(("text", "is_json"), [("- [ ] Round tax", False), ('Mine: [{"a": 1}]', True)])
def test_a_file_with_no_header_gets_advice_on_json_only_if_it_holds_some(text, is_json):
    with pytest.raises(FelixError, match="No row names") as refusal:
        read(text)
    assert ("JSON" in str(refusal.value)) == is_json


cells = st.text('ab ,;|\t"é\n', max_size=8).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(cells, cells), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([str.upper, str.lower, " {} ".format]),
    st.sampled_from(["", "\ufeff", "Our backlog\n\n", "sep=;\n", "Tickets,,\n,,\n"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_however_a_table_is_saved_it_gives_the_same_tickets(rows, separator, case, above, ending, has_gaps):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, lineterminator=ending)
    writer.writerow(map(case, ["Description", "Owner", "Title"]))
    for title, description in rows:
        writer.writerows([[description, "", title], *[["", "", ""], []] * has_gaps])
    expected = [(" ".join(title.split()), description, []) for title, description in rows]
    assert read(above + saved.getvalue()) == expected
    assert (
        read(json.dumps({"tickets": [{case("Title"): a, case("Description"): b} for a, b in rows]}))
        == expected
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title,kind\nA,change\n,change\nC,epic\n", r"(?s)Line 3: The title is empty.*Line 4: kind"),
        ("title,description\nA,one, two\n", "Line 2 has more cells"),
        ('title,description\nA,"open\nB,swallowed\n', "Line 2 opens a quote"),
        ("title,description\nA,b\nExported on Monday\n", "Line 3 is either a note"),
        ("id,title,after\n1,A,2\n2,B,1\n", "cycle: line . waits for line ."),
        ("id,title,after\n1,A,9\n", "Line 2: it comes after 9, and no rows"),
        ("key,title\nA-1,A\nA-1,B\n", "Line 3: A-1 is on line 2 too"),
        ("what,why\nA,b\n", "must be called Title"),
        ("Title,title\nA,B\n", "two columns"),
        ('[{"title": "A"},\n{"title": }]', "Line 2 is not valid JSON"),
        ('[{"title": "A"}, {"title": {"en": "B"}}]', "Item 2: its title must be text"),
        ("title\n" + "A\n" * 5001, "more than 5,000"),
        ("title\n", "no tickets"),
        ('Title,Description\na,"5 inch\nb,two\nc,"three"\nd,four', "Line 2 opens a quote"),
        ("Title,Notes\na,x\nName,Description\nb,y", "Either line 1 or line 3"),
        ("| Title | Criteria |\n|-|-|\n| a | b | lost |", r"Line 3 has more cells.*as \\\|"),
        ("| Title |\n|-|\n| a |\n\nThat is all.", "Line 5 is either a note"),
    ],
    ids=range(17),
)
def test_a_bad_row_is_named(text, message):
    with pytest.raises(FelixError, match=message):
        read(text)


@given(st.binary(max_size=40) | st.text('title,;"\n[{}]:1', max_size=40).map(str.encode))
def test_any_bytes_are_read_or_refused(content):
    try:
        assert read_tickets(content).tickets
    except FelixError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"title": "Fix login", "labels": [{"name": "bug"}]}', [("Fix login", [])]),
        ('{"name": "Sprint", "issues": [{"title": "A"}]}', [("A", [])]),
        ('[{"title": "A", "state": {"name": "Done"}}, {"title": "B"}]', [("B", [])]),
        ("title,criteria\nA,# of items is shown", [("A", ["# of items is shown"])]),
        ('title,criteria\nA,"# one\n# two"', [("A", ["one", "two"])]),
        ("id,title,after\nTask 1,A,\nTask 2,B,Task 1", [("A", []), ("B", [])]),
        ("note\n" * 50 + "title\nA", [("A", [])]),
    ],
    ids=range(7),
)
def test_what_only_looks_like_a_ticket_or_a_bullet_is_not_taken_for_one(text, expected):
    assert [(each.title, each.criteria) for each in read_tickets(text.encode()).tickets] == expected


def test_labels_and_priorities_come_along_and_one_that_does_not_fit_is_noted():
    batch = read_tickets(b'Summary,Labels,Labels,Priority\nA,"bug, ui",api,Highest\nB,,,Whenever\n')
    assert [(each.labels, each.priority) for each in batch.tickets] == [
        (["bug", "ui", "api"], "urgent"),
        ([], "normal"),
    ]
    assert "the priority 'whenever'" in batch.notes[0]
