"""`felix.history`, `felix export` and `felix report`, with and without a board."""

import csv
import json
import re
import threading
from contextlib import closing, suppress

import polars as pl
import pytest

from felix import history
from felix.demo.past import PROJECT, add_synthetic_past
from felix.domain.errors import FelixError
from felix.history.frames import VIEWS
from felix.history.questions import QUESTIONS
from felix.store.store import Store
from tests.support.stories import FIXED, put, story, turn
from tests.support.world import PROJECT_ROOT, wait_for


@pytest.fixture
def past(quiet_world):
    with closing((store := Store(quiet_world.home.database)).database):
        add_synthetic_past(store)
    return quiet_world


def test_the_frames_are_the_same_with_a_board_and_without_and_every_column_is_documented(past):
    alone = {view: getattr(history, view)(project=PROJECT.upper()) for view in VIEWS}
    past.board()  # It could not take the database if a frame had kept it.
    wait_for(lambda: past.home.file("owner-address").exists())
    manual = (PROJECT_ROOT / "docs/history.md").read_text()
    for view, frame in alone.items():
        assert len(frame) > 0
        assert getattr(history, view)().equals(frame)
        row = re.search(rf"^\| `{view}` \|.*", manual, re.MULTILINE)[0]
        assert set(frame.columns) <= set(re.findall(r"`(\w+)`", row))
    assert (
        history.events(run=7)["ticket_id"].unique().to_list()
        == history.tickets(run=7)["ticket_id"].to_list()
        == [7]
    )
    assert history.sql("SELECT sum(blocks) AS n FROM runs WHERE kind = $kind;", kind="change").schema == {
        "n": pl.Int64
    }
    with pytest.raises(FelixError, match="no project named 'nope'"):
        history.runs(project="nope")
    assert list(past.home.file("results").iterdir()) == []


def test_sql_can_change_nothing_and_read_no_file(past):
    decoy = past.root / "decoy.csv"
    decoy.write_text("a\n1\n")
    for query in (
        "DELETE FROM felix.main.tickets",
        "SELECT 1; DROP VIEW runs",
        f"COPY runs TO '{decoy}'",
        f"FROM '{decoy}'",
        f"DESCRIBE '{decoy}'",
        f"SELECT (SELECT content FROM read_text('{decoy}'))",
        "FROM query('SELECT 1')",
        "FROM checkpoint()",
        "SET threads = 1",
        "",
    ):
        with pytest.raises(FelixError, match=r"read-only|reads only"):
            history.sql(query)
    with pytest.raises(FelixError, match=r"(?s)nope.*not found"):
        history.sql("SELECT nope FROM runs")
    assert (len(history.runs()), decoy.read_text()) == (120, "a\n1\n")


def test_an_endless_query_holds_up_neither_the_board_nor_its_closing(world):
    def query():
        with suppress(FelixError):
            world.call("query_history", query="SELECT sum(hash(range) % 2) FROM range(10000000000000)")

    (asking := threading.Thread(target=query)).start()
    wait_for(
        lambda: list(world.home.data.glob("results/*")) or world.home.file("history-cache.duckdb").exists()
    )
    world.project()
    assert history.tickets().is_empty()
    world.connection.close()
    asking.join(10)
    assert not asking.is_alive()


def test_the_cache_follows_a_restore_and_is_rebuilt_when_damaged(past):
    backup, before = past.call("backup")["path"], history.runs()
    with closing((store := Store(past.home.database)).database):
        add_synthetic_past(store, 5, seed=1)
    assert len(history.runs().filter(pl.col("cost_usd") + pl.col("unpriced_tokens") > 0)) == 125
    past.call("restore", path=backup)
    with closing((store := Store(past.home.database)).database):
        add_synthetic_past(store, 9, seed=2)
    # A run's cost comes through the cache, and these do not. A ticket also pays for its entrants' runs.
    stored = history.sql(
        """SELECT run_id,
               cost_usd - (SELECT coalesce(sum(cost_usd), 0) FROM races WHERE ticket_id = t.ticket_id)
           FROM tickets t UNION ALL SELECT run_id, cost_usd FROM races"""
    )
    assert dict(history.runs().select("run_id", "cost_usd").rows()) == pytest.approx(dict(stored.rows()))
    assert len(stored) == 129
    past.home.file("history-cache.duckdb").write_text("Not a database. " * 999)
    assert history.runs().head(120).equals(before)


def test_exports_keep_their_values_and_a_formula_stays_text(past):
    titles = ["=1+1", "@SUM(A1)", "-2+3", 'Исправить, "вход"']
    for title in titles:
        past.call("add_ticket", title=title, description=" \t=cmd()\nmore", criteria=["=A1", "b"])
    written = past.cli_json("export", "-o", "all")
    assert {each["path"].rpartition("/")[2] for each in written} == {f"{view}.parquet" for view in VIEWS}
    assert pl.read_parquet(past.root / "all/tickets.parquet")["title"][-4:].to_list() == titles

    past.cli_json("export", "tickets", "-o", "tickets.CSV")
    with (past.root / "tickets.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[-4:]
    assert [row["title"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2+3", titles[3]]
    assert (rows[0]["description"], json.loads(rows[0]["criteria"])) == ("' \t=cmd()\nmore", ["=A1", "b"])

    past.cli_json(
        "export", "--sql", 'SELECT -1 AS "=n", title FROM tickets WHERE ticket_id = 121', "-o", "one.csv"
    )
    assert (past.root / "one.csv").read_text(encoding="utf-8-sig") == "'=n,title\n-1,'=1+1\n"
    past.cli_json("export", "tickets", "runs", "--ticket", 121, "--format", "json", "-o", "one")
    assert json.loads((past.root / "one/tickets.json").read_text())[0]["title"] == "=1+1"
    assert json.loads((past.root / "one/runs.json").read_text()) == []
    for arguments, error in (
        (["nope", "-o", "a.csv"], "no view named"),
        (["-o", "a.csv"], "holds one view"),
        (["runs", "-o", "a.xlsx"], "does not write"),
    ):
        assert error in past.cli("export", *arguments).stderr


@pytest.mark.slow
def test_the_report_fills_every_chart_and_marimos_export_has_the_same_content(past):
    past.cli_json("report", "-o", "report.html", "--project", PROJECT, "--since", "2020-01-01")
    report = (past.root / "report.html").read_text()
    assert (report.count("<svg"), "None in this selection" in report) == (len(QUESTIONS), False)

    options = ("--", "--project", PROJECT, "--since", "2020-01-01")
    export = past.spawn(
        "marimo", "export", "html", PROJECT_ROOT / "notebooks/report.py", "-o", "export.html", *options
    )
    assert export.wait(120) == 0, export.output()
    figures = re.findall(r"<text[^>]*>([^<]+)</text>", report)
    exported = (past.root / "export.html").read_text().encode().decode("unicode_escape")
    assert len(figures) > 200
    assert [each for each in re.findall(r"<text[^>]*>([^<]+)</text>", exported) if each.isascii()] == [
        each for each in figures if each.isascii()
    ]
    assert (
        "before it starts"
        in past.cli("report", "-o", "x.html", "--since", "2027-02-01", "--until", "2027-01-01").stderr
    )


@pytest.mark.slow
def test_a_tickets_report_is_whole_and_holds_no_key_not_even_one_that_was_added_later(world):
    world.project()
    world.run(
        story(implement=[turn(put("calc.py", FIXED), summary="Saw later-known-token-123.")]),
        description="<script>alert(1)</script> ![](http://127.0.0.1:9/a.png)",
    )
    world.github.talk().inline("A reviewer's words.")
    world.looked_at()
    world.connection.engine.keys.save("github", "later-known-token-123")
    report = world.cli("report", "--ticket", "#1", "-o", "-").stdout
    for part in (
        "Proven: Felix ran",
        "+    return a + b",
        "A reviewer's words.",
        "Stage: write-tests",
        "explorer.md",
        "$ python -m pytest -q",
        "Saw [redacted].",
    ):
        assert part in report
    assert not any(
        part in report
        for part in ("later-known", "<script", "<img", world.home.file("access-key").read_text())
    )
    assert "no ticket 9" in world.cli("report", "--ticket", 9, "-o", "x.html").stderr
