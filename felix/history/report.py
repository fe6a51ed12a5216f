"""Static reports: one HTML file that needs no network and runs no script."""

from datetime import date, datetime

from markupsafe import Markup

from felix.client.shared import reading_connection
from felix.domain.errors import FelixError
from felix.domain.redaction import Redactor
from felix.history import charts, frames, html, overview
from felix.history.questions import SECTIONS
from felix.history.questions.question import Question
from felix.history.record import RunRecord, running_totals, system_prompt
from felix.history.scope import Scope
from felix.home.keys import every_key
from felix.home.shipped import shipped

CHART_PIXELS = 520
LISTED_RUNS = 25


def report_body(
    *,
    project: str | None = None,
    since: date | None = None,
    until: date | None = None,
    ticket: int | None = None,
) -> str:
    """A project's report for a period, or one ticket's full record."""
    connection = reading_connection()
    common = {
        "made_at": datetime.now(),
        "zone": frames.time_zone(),
        "is_demo": connection.call("status")["settings"]["demo"],
    }
    if ticket is None:
        name = project and connection.call("show_project", name=project)["name"]
        until = until or date.today()
        body = _project(Scope(since or min(until, overview.choices()["first_day"]), until, name), common)
    elif project or since or until:
        raise FelixError("A ticket's report is its whole record, so it takes no project or dates.")
    else:
        body = _ticket(ticket, common)
    # What is stored was redacted with the keys of its time. One may have been added since.
    redact = Redactor()
    redact.learn(*every_key(connection.home))
    return redact(str(body))


def as_document(body: str) -> str:
    return str(
        html.page(
            "document", body=Markup(body), styles=Markup(shipped("felix.css").read_text(encoding="utf-8"))
        )
    )


def _project(scope: Scope, common: dict[str, object]) -> Markup:
    def figure(question: Question) -> tuple[Question, Markup | None]:
        marks = question.answer(scope)
        if marks["value"].drop_nulls().is_empty():
            return question, None
        return question, Markup(charts.as_svg(charts.draw(question, marks, CHART_PIXELS)))

    dearest = f"WITH {scope.tables} FROM chosen ORDER BY cost_usd DESC, run_id LIMIT {LISTED_RUNS}"
    return html.page(
        "project",
        scope=scope,
        totals=overview.totals(scope),
        sections={title: list(map(figure, questions)) for title, questions in SECTIONS.items()},
        dearest=frames.sql(dearest, **scope.parameters),
        **common,
    )


def _ticket(ticket_id: int, common: dict[str, object]) -> Markup:
    connection = reading_connection()
    ticket = connection.call("show_ticket", id=ticket_id)
    records = [RunRecord(run_id) for run_id in frames.runs(ticket=ticket_id)["run_id"]]

    def spending(record: RunRecord, column: str, title: str, axis: str) -> Markup:
        return Markup(
            charts.as_svg(charts.cumulative(running_totals([record]), column, title, axis, CHART_PIXELS))
        )

    try:
        patch = connection.call("show_diff", id=ticket_id, patch=True)["patch"] if ticket["branch"] else ""
    except FelixError as error:
        patch = f"The diff could not be read: {error}"
    return html.page(
        "ticket",
        ticket=ticket,
        moves=frames.moves(ticket=ticket_id),
        comments=frames.comments(ticket=ticket_id),
        patch=patch,
        records=records,
        spending=spending,
        system_prompt=system_prompt(),
        **common,
    )
