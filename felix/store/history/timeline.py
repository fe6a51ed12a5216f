"""A run's stages, and the moments of its tool calls and checks, thinned out to what a screen can show."""

from typing import Any

from felix.store.history.queries import History

MARKS_IN_A_LANE = 400


def timeline(history: History, ticket_id: int, run_id: int | None) -> dict[str, list[dict[str, Any]]]:
    which, value = ("ticket_id", ticket_id) if run_id is None else ("run_id", run_id)
    stages = (
        f"SELECT stage, cycle, epoch(started_at) AS start, seconds FROM stages WHERE {which} = $id "
        "ORDER BY event_id"
    )
    marks = f"""
        WITH marks AS (
            SELECT 'tools' AS lane, ended_at, ok, concat_ws(' ', tool, left(subject, 120)) AS text
            FROM tool_calls WHERE {which} = $id
            UNION ALL
            SELECT 'checks', logged_at, (data ->> 'ok')::BOOLEAN, text
            FROM events WHERE {which} = $id AND kind = 'check')
        SELECT DISTINCT ON (lane, ok, place) lane, epoch(ended_at) AS "at", ok, text
        FROM (SELECT *, ntile({MARKS_IN_A_LANE}) OVER (PARTITION BY lane ORDER BY ended_at) AS place
              FROM marks)"""
    return {"stages": history.rows(stages, id=value), "marks": history.rows(marks, id=value)}
