"""A question is one query. Grouped, it gives a chart's marks; filtered, the runs behind one of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from felix.history.frames import sql
from felix.history.scope import Scope

DOLLARS = "format('${:,.2f}', value)"


@dataclass(frozen=True)
class Question:
    key: str
    title: str
    note: str
    rows: str  # Has `run_id` and `name`; for a chart over time, `period` too. It may use the scope's tables.
    measures: str  # Aggregates `rows` into `value`, and whatever `label` needs.
    label: str = "value::TEXT"
    order: str = "value DESC, name"
    most: int = 12
    shape: Literal["bars", "rates", "over time"] = "bars"
    axis: str = ",d"  # As d3 formats numbers.
    colours: Mapping[str, str] = field(default_factory=dict)

    @property
    def keys(self) -> tuple[str, ...]:
        return ("period", "name") if self.shape == "over time" else ("name",)

    def query(self, scope: Scope) -> str:
        keys = ", ".join(self.keys)
        marks = (
            f"SELECT *, {self.label} AS label FROM (SELECT {keys}, {self.measures} FROM found "
            f"GROUP BY {keys})"
        )
        if self.shape == "over time":
            # A period in which nothing happened keeps its place on the axis.
            marks = (
                f"SELECT * EXCLUDE (opens, closes) FROM periods LEFT JOIN ({marks}) USING (period) "
                f"ORDER BY {keys}"
            )
        else:
            marks += f" ORDER BY {self.order} LIMIT {self.most}"
        return f"WITH {scope.tables}, found AS ({self.rows}) {marks}"

    def answer(self, scope: Scope) -> pl.DataFrame:
        return sql(self.query(scope), **scope.parameters)

    def runs_behind(self, scope: Scope, mark: Mapping[str, object]) -> pl.DataFrame:
        picked = " AND ".join(f"{key} = ${key}" for key in self.keys)
        return sql(
            f"""WITH {scope.tables}, found AS ({self.rows})
                SELECT runs.* REPLACE (
                    CASE won WHEN true THEN 'won its race' WHEN false THEN 'lost its race' ELSE outcome END
                    AS outcome)
                FROM runs LEFT JOIN (SELECT run_id, won FROM races) USING (run_id)
                WHERE run_id IN (SELECT run_id FROM found WHERE {picked})
                ORDER BY cost_usd DESC, run_id""",
            **scope.parameters,
            **{key: mark[key] for key in self.keys},
        )
