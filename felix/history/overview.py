"""The headline figures of a period, and what there is to choose from."""

from datetime import date
from typing import Any

from felix.history.frames import sql
from felix.history.questions.cost import WHOLE
from felix.history.scope import Scope


def totals(scope: Scope) -> dict[str, Any]:
    return sql(
        f"""WITH {scope.tables}
            SELECT count() AS runs, count() FILTER (outcome = 'merged') AS merged, sum(cost_usd) AS spent,
                   median(cost_usd) FILTER ({WHOLE}) AS median_merged,
                   sum(unpriced_tokens)::BIGINT AS unpriced_tokens,
                   spent / nullif(merged, 0) AS all_in,
                   median(epoch(published_at) - epoch(started_at)) AS seconds_to_publish
            FROM chosen""",
        **scope.parameters,
    ).row(0, named=True)


def choices() -> dict[str, Any]:
    """`first_day` is today if there is no history yet."""
    found = sql(
        """SELECT (SELECT list(DISTINCT project ORDER BY project) FROM tickets) AS projects,
                  (SELECT list(DISTINCT model ORDER BY model) FROM runs WHERE model IS NOT NULL) AS models,
                  (SELECT min(created_at)::DATE FROM tickets) AS first_day"""
    ).row(0, named=True)
    return {
        "projects": found["projects"] or [],
        "models": found["models"] or [],
        "first_day": min(found["first_day"] or date.max, date.today()),
    }
