"""Recorded runs as Polars frames, whether or not a board is running. docs/history.md names the columns.

import felix.history as history

history.runs(project="shop").group_by("outcome").len()
history.sql("SELECT model, sum(cost_usd) FROM turns WHERE stage = $stage GROUP BY ALL", stage="review")
"""

from felix.history.frames import (
    blocks,
    comments,
    events,
    moves,
    races,
    runs,
    sql,
    stages,
    test_results,
    tickets,
    tool_calls,
    turns,
)

__all__ = [
    "blocks",
    "comments",
    "events",
    "moves",
    "races",
    "runs",
    "sql",
    "stages",
    "test_results",
    "tickets",
    "tool_calls",
    "turns",
]
