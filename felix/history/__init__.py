"""Recorded runs as Polars frames, whether or not a board is running. docs/history.md names the columns.

import felix.history as history

history.runs(project="shop").group_by("outcome").len()
history.sql("SELECT model, sum(cost_usd) FROM turns WHERE stage = $stage GROUP BY ALL", stage="review")
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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


def __getattr__(name: str) -> Any:
    """Polars takes 55 MB, which a board that only draws this package's templates must not hold."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(importlib.import_module("felix.history.frames"), name)


def __dir__() -> list[str]:
    return __all__
