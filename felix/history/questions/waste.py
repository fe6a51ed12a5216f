from felix.history.questions.question import Question

NAME = "format('#{} {}', ticket_id, title)"
SUBJECT = "if(length(subject) > 24, left(subject, 23) || '…', subject)"


def _repeats(key: str, title: str, note: str, which: str) -> Question:
    return Question(
        key,
        title,
        note,
        f"SELECT run_id, {NAME} AS name, subject, times FROM repeat_facts JOIN chosen USING (run_id) "
        f"WHERE {which}",
        "max(times) AS value, arg_max(subject, times) AS subject",
        label=f"format('{{}}× {{}}', value, regexp_replace({SUBJECT}, '\\s+', ' ', 'g'))",
        most=8,
    )


QUESTIONS = (
    _repeats(
        "failing-again",
        "The same command, failing again and again",
        "Five times or more in one run.",
        "is_command",
    ),
    _repeats(
        "rereading",
        "The same file, read again and again",
        "At least five times more than it was edited.",
        "NOT is_command",
    ),
    Question(
        "outliers",
        "Far dearer than similar tickets",
        "Three times the median or more, among at least five published runs of the same project, "
        "kind and model.",
        f"""SELECT run_id, {NAME} AS name, cost_usd, usual, peers
            FROM chosen JOIN (
                SELECT project, kind, model, median(cost_usd) AS usual, count() AS peers FROM runs
                WHERE published_at IS NOT NULL GROUP BY ALL HAVING peers >= 5 AND usual > 0
            ) USING (project, kind, model)
            WHERE cost_usd >= 3 * usual""",
        "max(cost_usd / usual) AS value, max(cost_usd) AS cost_usd, max(usual) AS usual, max(peers) AS n",
        label="format('{:.1f}× ${:.2f} (n = {})', value, usual, n)",
        most=8,
        axis=",.1f",
    ),
)
