"""The cells of notebooks/run.py. Each takes one record, or two to set side by side."""

from collections.abc import Sequence
from typing import Any

import marimo

from felix.history import charts, frames
from felix.history.html import part
from felix.history.record import RunRecord, running_totals, system_prompt
from felix.ui.cells import explained, figures, styled

LISTED_RUNS = 500


def pickers() -> marimo.ui.dictionary:
    """The latest runs, and any that the address names as `run` or `compare`."""
    address = marimo.query_params()
    wanted = {
        name: int(text)
        for name in ("run", "compare")
        if (text := str(address.get(name))).isdecimal() and len(text) < 10
    }
    for name in ("run", "compare"):
        is_wrong = address.get(name) and name not in wanted
        marimo.stop(
            bool(is_wrong), styled(part("problem", f"`{name}` in the address must be a run's number."))
        )
    runs = frames.sql(
        f"""SELECT format('Run {{}}: #{{}} {{}}', run_id, ticket_id, left(title, 60)) AS label, run_id
            FROM runs
            QUALIFY row_number() OVER (ORDER BY run_id DESC) <= {LISTED_RUNS} OR run_id IN ($run, $compare)
            ORDER BY run_id DESC""",
        **{"run": 0, "compare": 0} | wanted,
    )
    marimo.stop(
        runs.is_empty(), styled(part("quiet", "Nothing has run yet. Start a ticket, and reload this page."))
    )
    with explained():
        for run_id in wanted.values():
            _ = RunRecord(run_id).run
    options = dict(runs.rows())
    labels = {run_id: label for label, run_id in options.items()}

    def picker(name: str, label: str, default: int | None, **more: None) -> marimo.ui.dropdown:
        return marimo.ui.dropdown(
            {**more, **options},
            labels.get(wanted.get(name, default), next(iter(more), None)),
            label=label,
            searchable=True,
            on_change=lambda run_id: address.set(name, str(run_id or "")),
        )

    return marimo.ui.dictionary(
        {
            "run": picker("run", "Show", runs["run_id"][0]),
            "compare": picker("compare", "beside", None, nothing=None),
        }
    )


def chosen_runs(picked: dict[str, Any]) -> list[int]:
    run_ids = [run_id for run_id in dict.fromkeys(picked.values()) if run_id]
    marimo.stop(not run_ids, styled(part("quiet", "Choose a run.")))
    return run_ids


def progress(records: Sequence[RunRecord]) -> marimo.Html:
    tiles = (part("run_heading", each) + part("run_tiles", each.summary) for each in records)
    columns = f'<div class="columns">{"".join(f"<div>{each}</div>" for each in tiles)}</div>'
    return styled(
        columns, figures(*(part(name, each.summary) for name in ("stages", "files") for each in records)).text
    )


def tests(records: Sequence[RunRecord]) -> marimo.Html:
    return figures(*(part("tests", each) for each in records))


def spending(records: Sequence[RunRecord]) -> marimo.Html:
    totals = running_totals(records)

    def figure(column: str, title: str, axis: str) -> str:
        drawn = charts.as_altair(charts.cumulative(totals, column, title, axis))
        chart = marimo.ui.altair_chart(drawn, chart_selection=False, legend_selection=False)
        drawing = chart.text if len(totals) > len(records) else part("quiet", "No turn has ended yet.")
        return f"{part('subtitle', f'{title} so far')}{drawing}"

    return figures(figure("cost_usd", "Cost", "$,.2f"), figure("tokens", "Tokens", "~s"))


def documents(records: Sequence[RunRecord]) -> marimo.Html:
    return figures(
        *(part("handoff", each) for each in records),
        *(part("prompts", each, system_prompt()) for each in records),
    )
