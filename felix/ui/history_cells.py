"""The cells of notebooks/history.py."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, NamedTuple

import marimo

from felix.domain.columns import Kind
from felix.domain.errors import FelixError
from felix.history import charts, frames, overview
from felix.history.html import part
from felix.history.questions import SECTIONS
from felix.history.questions.question import Question
from felix.history.scope import Scope
from felix.ui.cells import explained, figures, styled
from felix.ui.neighbours import notebook_address

EXAMPLE = """SELECT stage, count() AS turns, round(sum(cost_usd), 2) AS cost_usd
FROM turns
GROUP BY stage
ORDER BY cost_usd DESC"""
SHOWN_ROWS = 500


class Pick(NamedTuple):
    scope: Scope
    question: Question
    mark: Mapping[str, object]


def filters() -> marimo.ui.dictionary:
    found = overview.choices()
    wanted = marimo.query_params().get("project")

    def choice(label: str, options: list[str], value: object = None) -> marimo.ui.dropdown:
        return marimo.ui.dropdown(
            {"All": None} | {f"{each} ": each for each in options},
            f"{value} " if value in options else "All",
            label=label,
        )

    return marimo.ui.dictionary(
        {
            "project": choice("Project", found["projects"], wanted),
            "since": marimo.ui.date(value=found["first_day"], label="From"),
            "until": marimo.ui.date(value=date.today(), label="To"),
            "model": choice("Model", found["models"]),
            "kind": choice("Kind", [kind.value for kind in Kind]),
        }
    )


def scope_of(chosen: dict[str, Any]) -> Scope:
    with explained():
        return Scope(**chosen)


def headline(scope: Scope) -> marimo.Html:
    return styled(part("period_tiles", overview.totals(scope)))


class Section:
    """A section's charts. marimo hears their clicks only for as long as something holds them."""

    def __init__(self, title: str, scope: Scope, on_pick: Callable[[Pick | None], None]) -> None:
        self._scope, self._on_pick = scope, on_pick
        self._charts: list[marimo.ui.altair_chart] = []
        self.view = styled(part("heading", title), figures(*map(self._figure, SECTIONS[title])).text)

    def _figure(self, question: Question) -> str:
        marks = question.answer(self._scope)
        if marks["value"].drop_nulls().is_empty():
            return str(part("caption", question, True))

        def picked(_: object) -> None:
            values: Any = chart.selections.get(charts.PICK, {})
            is_picked = all(values.get(key) for key in question.keys)
            self._on_pick(
                Pick(self._scope, question, {key: values[key][0] for key in question.keys})
                if is_picked
                else None
            )

        drawn = charts.as_altair(charts.draw(question, marks))
        chart = marimo.ui.altair_chart(drawn, legend_selection=False, on_change=picked)
        self._charts.append(chart)
        return f'{part("caption", question, False)}<div data-chart="{question.key}">{chart.text}</div>'


def runs_behind(pick: Pick | None, scope: Scope, close: marimo.ui.button) -> marimo.Html | None:
    if pick is None or pick.scope != scope:
        return None
    runs = pick.question.runs_behind(scope, pick.mark)
    return styled(
        f"<header>{part('subtitle', ', '.join(map(str, pick.mark.values())))}{close.text}</header>",
        part("quiet", pick.question.title),
        part("runs", runs, notebook_address("run")),
        css_class="felix-drawer",
    )


def sql_form() -> marimo.ui.form[Any, Any]:
    # marimo's code editor has no name for a screen reader, and keeps the Tab key.
    editor = marimo.ui.text_area(EXAMPLE, label="SQL", rows=5, full_width=True)
    return editor.form(submit_button_label="Run the query", bordered=False)


def sql_intro() -> marimo.Html:
    views = (
        f"Read-only DuckDB SQL, whatever the filters say, over: {', '.join(frames.VIEWS)}. DESCRIBE runs "
        "lists a view's columns."
    )
    return styled(part("heading", "Your own question"), part("quiet", views))


def sql_result(query: str | None, key: str) -> marimo.Html:
    try:
        with frames.result_file(query or EXAMPLE, {}, key) as path:
            rows, total = frames.first_rows(path, SHOWN_ROWS)
    except FelixError as error:
        return styled(part("problem", str(error)))
    rest = f"The first {len(rows):,} of {total:,}. `felix export --sql` writes them all."
    return styled(part("table", rows), part("quiet", rest) if total > len(rows) else "")
