from felix.history.questions.question import Question

# Wilson's 95% interval, which stays honest for a handful of runs.
MEASURES = """
    count() AS n, count() FILTER (holds) AS hits, hits / n AS value, min(place) AS place,
    1.96 * sqrt(value * (1 - value) / n + 0.9604 / n / n) AS spread,
    (value + 1.9208 / n - spread) / (1 + 3.8416 / n) AS low,
    (value + 1.9208 / n + spread) / (1 + 3.8416 / n) AS high"""


INTERVALS = "Lines are 95% intervals: where two overlap much, the difference may be chance."


def _rate(key: str, title: str, note: str, rows: str) -> Question:
    label = "format('{:.0f}% ({} of {})', 100 * value, hits, n)"
    return Question(
        key, title, f"{note} {INTERVALS}", rows, MEASURES, label, "place, name", shape="rates", axis=".0%"
    )


def _of_runs(among: str, holds: str) -> str:
    return f"""SELECT run_id, {holds} AS holds, unnest([0, 1, 2]) AS place,
                      unnest(['all runs', if(planned, 'planned first', 'not planned'),
                              coalesce(model, 'no model')]) AS name
               FROM chosen WHERE {among}"""


def _of_entrants(holds: str) -> str:
    return f"""SELECT run_id, {holds} AS holds, 0 AS place, model AS name
               FROM races SEMI JOIN chosen USING (run_id) WHERE won IS NOT NULL"""


QUESTIONS = (
    _rate(
        "first-cycle",
        "Green in the first cycle",
        "Of the runs that reached their checks.",
        _of_runs("first_cycle_green IS NOT NULL", "first_cycle_green"),
    ),
    _rate(
        "no-revision",
        "Merged with no revision",
        "Of the merged runs.",
        _of_runs("outcome = 'merged'", "revisions = 0"),
    ),
    _rate("race-wins", "Who wins races", "Of the decided races that each model was in.", _of_entrants("won")),
    _rate(
        "race-passes",
        "Who passes in races",
        "Passed the checks and the review before the race was decided.",
        _of_entrants("passed"),
    ),
)
