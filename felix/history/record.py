"""One run, as its notebook and a ticket's report read it."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from felix.client.shared import reading_connection
from felix.domain.errors import FelixError
from felix.history import frames
from felix.pipeline.templates import render

Row = dict[str, Any]
TOKENS_IN = pl.sum_horizontal("input_tokens", "cache_read_tokens", "cache_write_tokens")


class RunRecord:
    """Each part is fetched when it is first asked for. Make a new record to see what has happened since."""

    def __init__(self, run_id: int) -> None:
        self.id = run_id

    @cached_property
    def run(self) -> Row:
        for row in frames.runs(run=self.id).to_dicts():
            return row
        raise FelixError(f"There is no run {self.id}.")

    @cached_property
    def turns(self) -> pl.DataFrame:
        return frames.turns(run=self.id)

    @cached_property
    def summary(self) -> Row:
        return dict(reading_connection().call("summarise_run", id=self.id))

    @cached_property
    def tests(self) -> pl.DataFrame:
        """A row for each test, and a column for each cycle. A test that did both in one is flaky."""
        results = frames.sql(
            """WITH results AS (
                   SELECT *, (SELECT count() FROM events e
                              WHERE e.run_id = $run AND kind = 'revision' AND e.event_id < r.event_id
                             ) AS revision
                   FROM test_results r WHERE run_id = $run)
               SELECT test,
                      CASE code WHEN 'base' THEN 'base' WHEN 'old' THEN 'old code'
                                ELSE 'cycle ' || greatest(cycle, 1) END
                          || if(revision > 0 AND code != 'base', ', revision ' || revision, '') AS step,
                      if(bool_or(outcome = 'passed') AND bool_or(outcome = 'failed')
                             AND count(DISTINCT tree) = 1,
                         'flaky', arg_max(outcome, event_id)) AS outcome
               FROM results GROUP BY ALL ORDER BY min(event_id), test""",
            run=self.id,
        )
        return (
            results.pivot("step", index="test", values="outcome") if len(results) else results.select("test")
        )

    @cached_property
    def milestone(self) -> int:
        """Grows when the handoff files, the prompts or the spending may have changed."""
        kinds = "'stage', 'prompt', 'cost', 'blocked', 'published'"
        latest = f"SELECT coalesce(max(event_id), 0) FROM events WHERE run_id = $run AND kind IN ({kinds})"
        return int(frames.sql(latest, run=self.id).item())

    @cached_property
    def prompts(self) -> pl.DataFrame:
        return frames.sql(
            "FROM events WHERE run_id = $run AND kind = 'prompt' ORDER BY event_id", run=self.id
        )

    @cached_property
    def handoff(self) -> dict[str, str]:
        return dict(reading_connection().call("show_run", id=self.id)["handoff"])

    @property
    def log(self) -> list[Row]:
        events = frames.events(run=self.id).filter(~pl.col("kind").is_in(["started", "prompt", "cost"]))
        return [event | {"data": json.loads(event["data"])} for event in events.to_dicts()]


def system_prompt() -> str:
    return render("system")


def running_totals(records: Sequence[RunRecord]) -> pl.DataFrame:
    """Each run's cost and tokens after each of its turns, from zero."""
    start = pl.DataFrame({"stage": ["start"], "minutes": [0.0], "cost_usd": [0.0], "tokens": [0]})
    sums = {
        "minutes": pl.col("seconds").fill_null(0).cum_sum() / 60,
        "cost_usd": pl.col("cost_usd").cum_sum(),
        "tokens": (TOKENS_IN + pl.col("output_tokens")).cum_sum(),
    }
    return pl.concat(
        pl.concat([start, record.turns.select("stage", **sums)]).with_columns(run=pl.lit(f"run {record.id}"))
        for record in records
    )
