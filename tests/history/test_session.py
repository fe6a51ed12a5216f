import polars as pl

from felix.history import session


def test_time_spent_blocked_is_not_counted_against_a_stage():
    rows = [
        (0, "explore", "stage", 0.0),
        (4, "explore", "cost", 0.25),
        (5, "explore", "blocked", 0.0),
        (900, "explore", "reply", 0.0),
        (1000, "explore", "stage", 0.0),
        (1002, "implement", "stage", 0.0),
        (1009, "implement", "cost", 0.5),
    ]
    events = pl.DataFrame(rows, schema=["at", "stage", "kind", "cost_usd"], orient="row").with_columns(
        cycle=1
    )
    assert session.stages(events).select("stage", "seconds", "cost_usd").rows() == [
        ("explore", 5, 0.25),
        ("explore", 2, 0),
        ("implement", 7, 0.5),
    ]
