"""One ticket's events as a Polars frame that grows, and what can be read from it."""

from typing import Any

import polars as pl

from felix.client.connection import Connection

PAGE = 10_000
COLUMNS = {
    "id": pl.Int64,
    "run_id": pl.Int64,
    "at": pl.Float64,
    "stage": pl.String,
    "cycle": pl.Int64,
    "kind": pl.String,
    "text": pl.String,
}
MEASURES = {
    "cost_usd": pl.Float64,
    "input_tokens": pl.Int64,
    "output_tokens": pl.Int64,
    "cache_read_tokens": pl.Int64,
    "cache_write_tokens": pl.Int64,
    "added": pl.Int64,
    "removed": pl.Int64,
}
# After one of these nothing runs, so the time until the next event is not the stage's.
ENDINGS = ("paused", "stopped", "blocked", "published", "waiting", "merged", "revision")
SUMMED = ("stage", "cost", "read", "edit", "command", "exit", "report", "verdict", *ENDINGS)


class SessionFrames:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._ticket_id: int | None = None
        self._frame = _to_frame([])

    def pull(self, ticket_id: int) -> pl.DataFrame:
        """Only events newer than those already held are fetched."""
        if ticket_id != self._ticket_id:
            self._ticket_id, self._frame = ticket_id, _to_frame([])
        while True:
            after = self._frame["id"].last() or 0
            page = self._connection.call("events", ticket_id=ticket_id, after=after, limit=PAGE, kinds=SUMMED)
            self._frame = pl.concat([self._frame, _to_frame(page)], rechunk=True)
            if len(page) < PAGE:
                return self._frame


def stages(events: pl.DataFrame) -> pl.DataFrame:
    """One row for each visit to a stage, with its seconds and cost."""
    gap = pl.col("at").shift(-1) - pl.col("at")
    is_idle = pl.col("kind").is_in(ENDINGS).cast(pl.Int8).cum_max().over("visit") == 1
    return (
        events.with_columns(visit=(pl.col("kind") == "stage").cum_sum(), gap=gap)
        .filter(pl.col("visit") > 0)
        .with_columns(gap=pl.when(is_idle).then(0).otherwise("gap"))
        .group_by("visit", maintain_order=True)
        .agg(pl.col("stage", "cycle").first(), pl.col("cost_usd").sum(), seconds=pl.col("gap").sum())
    )


def files(events: pl.DataFrame) -> pl.DataFrame:
    """Edited files first, then those that were only read."""
    return (
        events.filter(pl.col("kind").is_in(["read", "edit"]))
        .group_by(path="text", maintain_order=True)
        .agg(pl.col("added", "removed").sum(), edited=(pl.col("kind") == "edit").any())
        .sort("edited", descending=True, maintain_order=True)
    )


def totals(events: pl.DataFrame) -> dict[str, Any]:
    return events.select(pl.col(*MEASURES).sum(), commands=(pl.col("kind") == "command").sum()).row(
        0, named=True
    )


def _to_frame(events: list[dict[str, Any]]) -> pl.DataFrame:
    columns = {name: [event[name] for event in events] for name in COLUMNS}
    measures = {name: [event["data"].get(name) for event in events] for name in MEASURES}
    return pl.DataFrame(columns | measures, schema=COLUMNS | MEASURES, strict=False)
