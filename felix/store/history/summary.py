"""A run's totals, stages and files as plain rows, so that the board can show them without loading Polars."""

from typing import Any

from felix.store.history.queries import History

TOTALS = """
    SELECT sum(cost_usd) AS cost_usd, sum(output_tokens) AS output_tokens,
           sum(input_tokens + cache_read_tokens + cache_write_tokens) AS tokens_in,
           (SELECT unpriced_tokens FROM run_facts WHERE run_id = $run) AS unpriced_tokens
    FROM turns WHERE run_id = $run"""
STAGES = "SELECT stage, cycle, seconds, cost_usd FROM stages WHERE run_id = $run ORDER BY event_id"
# Edited files first. What a command wrote is not seen here, only in the diff.
FILES = """
    SELECT subject AS path, count() FILTER (tool = 'Read') AS reads, count() FILTER (tool != 'Read') AS edits,
           sum(added) AS added, sum(removed) AS removed
    FROM tool_calls WHERE run_id = $run AND ok AND tool IN ('Read', 'Edit', 'Write')
    GROUP BY path ORDER BY edits = 0, min(event_id)"""


def summary(history: History, run_id: int) -> dict[str, Any]:
    [totals], stages, files = (history.rows(query, run=run_id) for query in (TOTALS, STAGES, FILES))
    return totals | {"seconds": sum(each["seconds"] for each in stages), "stages": stages, "files": files}
