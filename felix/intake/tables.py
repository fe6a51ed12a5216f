"""Find the rows in a CSV, Markdown or JSON file, whatever its separator, letter case and surroundings."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from felix.domain.errors import FelixError
from felix.domain.limits import LARGEST_UPLOAD_BYTES
from felix.intake import markdown_tables

MOST_ROWS = 5000
ROWS_ABOVE_HEADER = 50
SEPARATORS = ",;\t|"
# Each field's headings, best first. Jira and Linear have theirs here too.
HEADINGS = {
    "title": ("title", "summary", "name"),
    "description": ("description", "details", "body"),
    "criteria": ("criteria", "acceptance criteria", "custom field acceptance criteria"),
    "kind": ("kind",),
    "labels": ("labels", "label", "tags"),
    "priority": ("priority",),
    "key": ("issue key", "key", "identifier", "id", "ticket id"),
    "after": ("after", "depends on", "blocked by", "inward issue link blocks"),
    "status": ("status category", "status", "state", "column"),
}
LISTS = {"tickets", "issues", "items", "tasks", "cards", "rows", "data"}
JSON_OBJECT = re.compile(r'\{\s*"')
csv.field_size_limit(LARGEST_UPLOAD_BYTES)


@dataclass(frozen=True)
class Row:
    place: str  # Such as "Line 7".
    values: dict[str, list[Any]]  # By field. Jira repeats a column for each value.


def read_rows(content: bytes) -> list[Row]:
    if len(content) > LARGEST_UPLOAD_BYTES:
        raise FelixError(f"The file has {len(content):,} bytes, and the limit is {LARGEST_UPLOAD_BYTES:,}.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FelixError(f"Line {line} is not UTF-8 text. Save the file as JSON or “CSV UTF-8”.") from error
    if "\0" in text:
        raise FelixError("The file is not UTF-8 text. Save it as JSON or “CSV UTF-8”.")
    is_json = re.match(r"""\s*(\{|\[\s*[{\]\["]|\[\s*$)""", text)
    rows = list(islice(_json_rows(text) if is_json else _table_rows(text), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise FelixError(f"The file has more than {MOST_ROWS:,} tickets, which is the limit.")
    return rows


def _plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))).casefold()


def _columns(headings: list[str]) -> dict[str, list[int]]:
    names = [_plain(heading[:100]) for heading in headings]
    found = {}
    for field, wanted in HEADINGS.items():
        if best := next((name for name in wanted if name in names), None):
            found[field] = [place for place, name in enumerate(names) if name == best]
    return found


def _csv_records(lines: list[str], separator: str, *, checked: bool) -> Iterator[tuple[int, list[str]]]:
    line = 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if checked and reader.line_num > line:
            _refuse_stray_quote(lines[line - 1 : reader.line_num], separator, line)
        if any(map(str.strip, cells)):
            yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _markdown_records(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    rows = enumerate(map(markdown_tables.cells_of, lines), start=1)
    return ((number, cells) for number, cells in rows if any(cells))


def _refuse_stray_quote(lines: list[str], separator: str, first: int) -> None:
    """It would swallow the rows that follow."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise FelixError(f"Line {first} opens a quote that is not closed at the end of a cell.") from error


def _table_rows(text: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    has_markdown = markdown_tables.is_table(
        lines, lambda cells: "title" in _columns(cells), ROWS_ABOVE_HEADER + 1
    )

    def records_of(separator: str, *, checked: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the line on which it begins."""
        if has_markdown and separator == "|":
            return _markdown_records(lines)
        return _csv_records(lines, separator, checked=checked)

    candidates = [
        (len(columns), -line, separator, cells, columns)
        for separator in SEPARATORS
        for line, cells in islice(records_of(separator), ROWS_ABOVE_HEADER + 1)
        if "title" in (columns := _columns(cells))
    ]
    if not candidates:
        as_json = " If the file is JSON, remove what stands before its first [ or {." * bool(
            JSON_OBJECT.search(text)
        )
        raise FelixError(
            f"No row names the columns. One of them must be called Title, Summary or Name.{as_json}"
        )
    _, line, separator, header, columns = max(candidates, key=lambda each: (each[0], each[1], len(each[3])))
    for _, rival, its_separator, cells, _ in candidates:
        if its_separator == separator and rival > line and all(cells) and len(cells) >= len(header):
            raise FelixError(
                f"Either line {-rival} or line {-line} could name the columns. Remove or reword one."
            )
    if twice := [
        field
        for field, places in columns.items()
        if len(places) > 1 and field not in ("after", "criteria", "labels")
    ]:
        raise FelixError(
            f"Line {-line}: two columns are called “{header[columns[twice[0]][0]]}”. Rename one."
        )
    records = [
        (number, cells)
        for number, cells in records_of(separator, checked=True)
        if number > -line and cells != header
    ]
    is_markdown = has_markdown and separator == "|"
    for number, cells in records:
        if any(cells[len(header) - is_markdown :]):
            remedy = (
                r"Write a | in a cell as \|"
                if is_markdown
                else f"Put text that holds {separator!r} in quotes"
            )
            raise FelixError(f"Line {number} has more cells than the header has names. {remedy}.")
        if len(cells) < len(header) and sum(map(bool, cells)) == 1:
            raise FelixError(
                f"Line {number} is either a note or a ticket with only one cell: “{max(cells)[:60]}”. "
                f"Remove it, or end it with {separator!r}."
            )
        yield Row(
            f"Line {number}",
            {
                field: [cells[place] for place in places if place < len(cells)]
                for field, places in columns.items()
            },
        )


def _json_rows(text: str) -> Iterator[Row]:
    try:
        parsed = json.loads(text)
    except json.JSONDecodeError as error:
        raise FelixError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from error
    except (RecursionError, ValueError) as error:
        raise FelixError("The JSON is nested too deeply, or holds a number that is too long.") from error
    if isinstance(parsed, dict):
        has_title = "title" in _columns(list(parsed))  # Then a list may be one ticket's labels.
        lists = [
            value
            for name, value in parsed.items()
            if isinstance(value, list) and any(isinstance(each, dict) for each in value)
            if not has_title or _plain(name) in LISTS
        ]
        if len(lists) > 1:
            raise FelixError("The JSON holds several lists. Leave only the list of tickets.")
        parsed = lists[0] if lists else [parsed]
    for number, item in enumerate(parsed, start=1):
        if not isinstance(item, dict):
            raise FelixError(f"Item {number} is not an object with a title.")
        values = list(item.values())
        yield Row(
            f"Item {number}",
            {field: [values[place] for place in places] for field, places in _columns(list(item)).items()},
        )
