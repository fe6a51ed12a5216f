"""Each figure, against a small history whose answers are worked out by hand."""

import os
from datetime import UTC, date, datetime

import pytest
import tzlocal

from felix import history
from felix.demo.script import shell
from felix.domain.review import Comment, Review
from felix.domain.runs import Run
from felix.domain.tickets import Ticket
from felix.history import overview
from felix.history.questions import QUESTIONS
from felix.history.record import RunRecord, running_totals
from felix.history.scope import Scope
from tests.support.stories import CALC, EXPLORE, FIX, IDLE, NAMED, story, turn

NOON = datetime(2026, 3, 7, 12, tzinfo=UTC).timestamp()
HOUR = 3600
MARCH = Scope(date(2026, 3, 1), date(2026, 3, 31))
MERGED = Review(state="merged", base="main", proven="0", head="0")


@pytest.fixture(autouse=True)
def zone():
    def set_zone(name):
        os.environ["TZ"] = name
        tzlocal.reload_localzone()

    set_zone("UTC")
    yield set_zone
    set_zone("UTC")


@pytest.fixture
def record(world):
    """Stores a ticket with one run. Each event is (seconds after the start, kind, stage, data)."""
    store = world.connection.engine.store

    def add(number, events, start=NOON, moves=(), **fields):
        ticket = {"project": "p", "title": f"T{number}", "column": "done", "run_id": number, **fields}
        store.tickets.save(Ticket(id=number, created_at=start, **ticket))
        store.runs.save(Run(id=number, ticket_id=number, started_at=start))
        store.database.insert(
            "moves",
            [
                {"ticket_id": number, "at": start + at, "source": None, "target": to, "actor": "user"}
                for at, to in moves
            ],
        )
        first = store.events.last_id() + 1
        common = {"ticket_id": number, "run_id": number, "cycle": 1}
        store.events.append(
            [
                {
                    "id": first + n,
                    "at": start + at,
                    "kind": kind,
                    "stage": stage,
                    "text": data.get("text", ""),
                    "data": data,
                    **common,
                }
                for n, (at, kind, stage, data) in enumerate(events)
            ]
        )

    return add


def paid(stage, dollars, model="big", at=1, **more):
    return [(at, "stage", stage, {}), (at, "cost", stage, {"cost_usd": dollars, "model": model, **more})]


def green(ok):
    return [(2, "verdict", "implement", {"proof": "green", "ok": ok})]


def merged(at=9):
    return [(3, "published", "publish", {}), (at, "merged", None, {})]


def marks(key, scope=MARCH, column="label"):
    found = QUESTIONS[key].answer(scope).drop_nulls("name")
    return {
        row[0] if len(row) == 2 else row[:2]: row[-1]
        for row in found.select(*QUESTIONS[key].keys, column).rows()
    }


def test_cost_and_quality(record):
    tokens = {"input_tokens": 100, "cache_read_tokens": 700, "cache_write_tokens": 200}
    record(1, [*paid("plan", 1, **tokens), *paid("implement", 3), *green(True), *merged()], review=MERGED)
    revised = [(4, "revision", "revise", {}), *paid("revise", 0.5, "small")]
    record(2, [*paid("implement", 1.5), *green(False), *green(True), *revised, *merged()], review=MERGED)
    record(3, [*paid("implement", 1200, "small"), *green(True), *merged()], review=MERGED, kind="chore")
    record(4, [*paid("implement", 90), *green(False)], cancelled=True)
    record(5, paid("explore", 4), column="blocked", project="other")

    assert marks("cost-by-model") == {"small": "$1,200.00 (n = 1)", "big": "$3.00 (n = 2)"}
    assert marks("cost-by-stage", column="value") == pytest.approx(
        {"implement": 1204.5 / 3, "plan": 1 / 3, "revise": 0.5 / 3}
    )
    assert marks("cost-by-outcome") == {
        "merged": "$1,206.00, 93% (n = 3)",
        "abandoned": "$90.00, 7% (n = 1)",
        "blocked": "$4.00, 0% (n = 1)",
    }
    assert marks("cache") == {
        "read from cache": "70% (700)",
        "written to cache": "20% (200)",
        "not cached": "10% (100)",
    }
    assert marks("first-cycle") == {
        "all runs": "50% (2 of 4)",
        "not planned": "33% (1 of 3)",
        "planned first": "100% (1 of 1)",
        "big": "33% (1 of 3)",
        "small": "100% (1 of 1)",
    }
    # Wilson's interval for 2 of 4, from a table.
    bounds = (marks("first-cycle", column=end)["all runs"] for end in ("low", "high"))
    assert tuple(bounds) == pytest.approx((0.150, 0.850), abs=0.001)
    assert marks("no-revision")["all runs"] == "67% (2 of 3)"
    assert overview.totals(MARCH).items() >= {"spent": 1300, "median_merged": 4, "all_in": 1300 / 3}.items()

    for narrowed, runs in (
        ({"project": "other"}, 1),
        ({"model": "small"}, 1),
        ({"kind": "change"}, 4),
        ({"project": "' OR true --"}, 0),
    ):
        assert overview.totals(Scope(MARCH.since, MARCH.until, **narrowed))["runs"] == runs
    assert QUESTIONS["cost-by-model"].runs_behind(MARCH, {"name": "big"})["run_id"].to_list() == [1, 2]


def test_every_second_of_a_run_is_counted_once_and_a_crash_counts_for_nobody(record):
    record(
        1,
        [
            (30, "started", None, {"queued_at": NOON}),
            (30, "stage", "implement", {}),
            (50, "exit", "implement", {"by": "agent", "seconds": 10, "ok": True}),
            (90, "cost", "implement", {"cost_usd": 1, "seconds": 60}),
            (130, "exit", "implement", {"by": "felix", "seconds": 38, "ok": False}),
            (130, "blocked", "implement", {"blocked_kind": "not_green"}),
            (1000, "reply", "implement", {}),
            (1020, "started", "implement", {"queued_at": NOON + 1000}),
            (1020, "stage", "implement", {}),
            (1025, "paused", "implement", {}),
            (1325, "started", "implement", {"queued_at": NOON + 1000}),
            (1325, "stage", "implement", {}),
            (1345, "cost", "implement", {"cost_usd": 1, "seconds": 20}),
            # Killed here, and started again a day later.
            (90_000, "started", "implement", {"queued_at": NOON + 1000}),
            (90_000, "stage", "publish", {}),
            (90_003, "published", "publish", {}),
            (93_603, "merged", None, {}),
        ],
        review=MERGED,
    )
    assert {name: minutes * 60 for name, minutes in marks("time", column="value").items()} == pytest.approx(
        {
            "queue": 30 + 20,
            "model": 50 + 20,
            "the agent's commands": 10,
            "checks and setup": 38,
            "Felix itself": 2 + 5 + 3,
            "rate limits and outages": 300,
            "waiting for a person": 870 + 3600,
        }
    )
    assert history.stages()["seconds"].to_list() == [100, 5, 20, 3]
    assert marks("blocks") == {"checks kept failing": "1 in 1 run"}


def test_days_are_those_of_the_users_time_zone_even_when_the_clocks_change(record, zone):
    # Los Angeles is 8 hours behind until 8 March, then 7. These are 23:30 on the 7th and 00:30 on the 9th.
    late, early = NOON + 19.5 * HOUR, NOON + 43.5 * HOUR
    moves = [(0, "in_progress"), (HOUR, "dev_complete"), (24 * HOUR, "done")]
    record(
        1,
        [*paid("explore", 1), *paid("implement", 2, at=HOUR), *merged(24 * HOUR)],
        late,
        moves,
        review=MERGED,
    )
    record(2, paid("explore", 4), early, [(0, "blocked")], column="blocked")
    days = Scope(date(2026, 3, 7), date(2026, 3, 9))
    assert marks("spending", days, "value") == {("2026-03-08", "merged"): 3, ("2026-03-09", "other"): 4}

    zone("America/Los_Angeles")
    assert marks("spending", days, "value") == {
        ("2026-03-07", "merged"): 1,
        ("2026-03-08", "merged"): 2,
        ("2026-03-09", "other"): 4,
    }
    assert marks("throughput", days, "value") == {("2026-03-09", "merged"): 1}
    assert list(marks("flow", days)) == [
        ("2026-03-07", "In Progress"),
        ("2026-03-08", "Dev Complete"),
        ("2026-03-09", "Blocked"),
        ("2026-03-09", "Done"),
    ]
    assert [overview.totals(Scope(day, day))["runs"] for day in (date(2026, 3, n) for n in (7, 8, 9))] == [
        1,
        0,
        1,
    ]
    assert history.runs()["started_at"][0].isoformat() == "2026-03-07T23:30:00-08:00"
    assert QUESTIONS["spending"].runs_behind(days, {"period": "2026-03-08", "name": "merged"})[
        "run_id"
    ].to_list() == [1]
    # By week, and by month, nothing falls between the steps.
    for since in (date(2025, 12, 3), date(2020, 1, 15)):
        assert sum(marks("spending", Scope(since, days.until), "value").values()) == 7


def test_failures_and_waste(world, record):
    def check(tree, outcome):
        return (
            5,
            "check",
            "implement",
            {
                "tree": tree,
                "code": "new",
                "tests": {"t::shaky": outcome, "t::own": "passed" if tree == "b" else "failed"},
            },
        )

    def command(text, ok, by="agent"):
        return 5, "exit", "implement", {"by": by, "command": text, "ok": ok}

    def on_file(kind, path):
        return 5, kind, "implement", {"text": path, "tool": "Edit"}

    steady = [*paid("implement", 1), (3, "published", "publish", {})]
    record(1, [*steady, check("a", "failed"), check("a", "passed"), check("b", "passed")])
    record(
        2,
        [
            *steady,
            *[command("make", False)] * 5,
            *[command("ls", False)] * 4,
            command("ls", True),
            *[command("pytest", False, "felix")] * 9,
        ],
    )
    record(
        3,
        [
            *steady,
            *[on_file("read", "a.py")] * 6,
            *[on_file("read", "b.py"), on_file("edit", "b.py")] * 7,
            on_file("tool_error", "no"),
        ],
    )
    record(4, [*steady, *paid("implement", 1.9)])
    record(5, [*steady, *paid("implement", 2.5)])
    record(6, [*steady, *paid("implement", 99)], kind="chore")
    said = {"origin": "board", "author": "a", "body": "b", "run_id": 1, "path": "a.py"}
    threads = (("1", "1"), ("2", "1"), ("3", "3"))
    world.connection.engine.store.comments.save(
        [Comment(id=key, thread=thread, **said) for key, thread in threads]
    )

    assert marks("flaky") == {"t::shaky": "1 run"}
    assert marks("tools") == {"shell": "90% (9 of 10)", "Edit": "12% (1 of 8)"}
    assert marks("comments") == {"a.py": "2 in 1 run"}
    assert (marks("failing-again"), marks("rereading")) == ({"#2 T2": "5× make"}, {"#3 T3": "6× a.py"})
    assert marks("outliers") == {"#5 T5": "3.5× $1.00 (n = 5)"}


@pytest.mark.slow
def test_a_real_run_whose_conversation_is_resumed_counts_each_token_and_cent_once(world):
    world.model.tokens_per_reply = 1000
    counter = "n=$(cat $HOME/n 2>/dev/null || echo 0); echo $((n + 1)) > $HOME/n"
    shaky = f"import os\n\n\ndef test_shaky():\n    assert os.system('{counter}; test $n != 2') == 0\n"
    world.project({**CALC, "tests/test_shaky.py": shaky})
    ticket = world.run(
        story(explore=[turn(shell("false"), blocked="Which?"), EXPLORE], implement=[IDLE, FIX])
    )
    assert history.runs()["outcome"].to_list() == ["blocked"]
    ticket = world.resume(ticket, reply="This.")

    requests, [run], record = len(world.model.requests), history.runs().to_dicts(), RunRecord(1)
    turns = history.turns()
    assert turns["input_tokens"].sum() == running_totals([record])["tokens"].max() == 1000 * requests
    assert turns["cost_usd"].to_list() == pytest.approx(
        [run["cost_usd"] / requests * n for n in turns["input_tokens"] / 1000]
    )
    assert run["cost_usd"] == pytest.approx(ticket["cost_usd"])
    assert (run["outcome"], run["first_cycle_green"], run["blocks"]) == ("in review", False, 1)
    assert history.tool_calls().select("tool", "subject", "ok").row(0) == ("shell", "false", False)
    assert record.tests.columns == ["test", "old code", "cycle 1", "cycle 2"]
    assert record.tests.row(0) == (NAMED, "failed", "failed", "passed")
    assert record.tests.select("test", "cycle 1").row(1) == ("tests/test_shaky.py::test_shaky", "failed")
    assert record.prompts["text"][0] == world.prompts("explore")[0]
    parts = sum(value for name, value in run.items() if name.endswith("_seconds") and name != "queue_seconds")
    assert parts == pytest.approx((run["published_at"] - run["started_at"]).total_seconds(), abs=0.5)
