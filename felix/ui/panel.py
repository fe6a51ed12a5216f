"""The live cell beside a session's stream: the stages, cost and files of the ticket's latest run."""

import marimo

from felix.client.shared import reading_connection


def session_panel(ticket_id: int | None) -> marimo.Html | None:
    if (
        ticket_id is None
        or (run_id := reading_connection().call("show_ticket", id=ticket_id)["run_id"]) is None
    ):
        return None
    # Polars is imported only now, so that the board opens without it.
    from felix.history.html import part
    from felix.history.record import RunRecord

    record = RunRecord(run_id)
    content = "".join(part(name, record) for name in ("run_tiles", "stages", "files"))
    return marimo.Html(
        f'<aside class="felix-page felix-panel" aria-label="Summary of the session">{content}</aside>'
    )
