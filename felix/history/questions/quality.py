from felix.history.questions.question import Question

# Wilson's 95% interval, which stays honest for a handful of runs.
MEASURES = """
    count() AS n, count() FILTER (holds) AS hits, hits / n AS value, min(place) AS place,
    1.96 * sqrt(value * (1 - value) / n + 0.9604 / n / n) AS spread,
    (value + 1.9208 / n - spread) / (1 + 3.8416 / n) AS low,
    (value + 1.9208 / n + spread) / (1 + 3.8416 / n) AS high"""


def _rate(key: str, title: str, among: str, note: str, holds: str) -> Question:
    return Question(
        key,
        title,
        f"{note} Lines are 95% intervals: where two overlap much, the difference may be chance.",
        f"""SELECT run_id, {holds} AS holds, unnest([0, 1, 2]) AS place,
                   unnest(['all runs', if(planned, 'planned first', 'not planned'),
                           coalesce(model, 'no model')]) AS name
            FROM chosen WHERE {among}""",
        MEASURES,
        label="format('{:.0f}% ({} of {})', 100 * value, hits, n)",
        order="place, name",
        shape="rates",
        axis=".0%",
    )


QUESTIONS = (
    _rate(
        "first-cycle",
        "Green in the first cycle",
        "first_cycle_green IS NOT NULL",
        "Of the runs that reached their checks.",
        "first_cycle_green",
    ),
    _rate(
        "no-revision", "Merged with no revision", "outcome = 'merged'", "Of the merged runs.", "revisions = 0"
    ),
)
