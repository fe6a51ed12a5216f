from felix.domain.columns import Column
from felix.history.questions.question import Question

DURATION = """CASE WHEN value >= 90 THEN format('{:.1f} h', value / 60)
                   WHEN value >= 1 THEN format('{:.1f} min', value)
                   ELSE format('{:.0f} s', value * 60) END"""
PARTS = {
    "waiting for a person": "person_seconds",
    "queue": "queue_seconds",
    "rate limits and outages": "limit_seconds",
    "model": "model_seconds",
    "the agent's commands": "command_seconds",
    "checks and setup": "check_seconds",
    "Felix itself": "felix_seconds",
}
COLUMN_COLOURS = {
    Column.DONE: "faint",
    Column.BLOCKED: "bad",
    Column.IN_REVIEW: "warn",
    Column.DEV_COMPLETE: "good",
    Column.IN_PROGRESS: "accent",
    Column.TODO: "purple",
    Column.BACKLOG: "grey",
}
_NAMES = ", ".join(f"$${name}$$" for name in PARTS)
_SECONDS = ", ".join(PARTS.values())
_LABELS = " ".join(f"WHEN '{column}' THEN '{column.label}'" for column in Column)

QUESTIONS = (
    Question(
        "time",
        "The time of a run",
        "The mean for each run, in minutes. A wait counts once it has ended.",
        f"""FROM (SELECT run_id, unnest([{_NAMES}]) AS name, unnest([{_SECONDS}]) AS seconds FROM chosen)
            WHERE seconds > 0""",
        "sum(seconds) / 60 / (SELECT count() FROM chosen) AS value",
        label=f"{DURATION} || format(', {{:.0f}}%', 100 * value / sum(value) OVER ())",
        axis=",.3~r",
        colours={"waiting for a person": "warn"},
    ),
    Question(
        "time-by-stage",
        "Working time, by stage",
        "The mean for each run, in minutes, with the checks that judge the stage.",
        "SELECT run_id, stage AS name, seconds FROM stages SEMI JOIN chosen USING (run_id)",
        "sum(seconds) / 60 / (SELECT count() FROM chosen) AS value",
        label=DURATION,
        axis=",.3~r",
    ),
    Question(
        "throughput",
        "Throughput",
        "Runs, by when they were merged.",
        "SELECT run_id, period, 'merged' AS name FROM matching JOIN periods ON merged_at >= opens AND "
        "merged_at < closes",
        "count() AS value",
        shape="over time",
        colours={"merged": "good"},
    ),
    Question(
        "flow",
        "Cumulative flow",
        "Where the cards were as each step of the period ended. Cards that were done before it are left out.",
        f"""WITH stays AS (
                SELECT ticket_id, to_column, moved_at,
                       lead(moved_at, 1, 'infinity') OVER later AS left_at
                FROM moves WINDOW later AS (PARTITION BY ticket_id ORDER BY moved_at))
            SELECT run_id, period, CASE to_column {_LABELS} END AS name
            FROM stays JOIN matching_tickets USING (ticket_id)
            JOIN periods ON moved_at < closes AND closes <= left_at
            WHERE to_column != 'done' OR moved_at >= (SELECT opens FROM span)""",
        "count() AS value",
        shape="over time",
        colours={column.label: colour for column, colour in COLUMN_COLOURS.items()},
    ),
)
