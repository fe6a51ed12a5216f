"""The live cell beside a session's stream: the stages, cost and files of the ticket's latest run."""

import marimo

from felix.client.shared import reading_connection


def session_panel(ticket_id: int | None) -> marimo.Html | None:
    call = reading_connection().call
    if ticket_id is None or (run_id := call("show_ticket", id=ticket_id)["run_id"]) is None:
        return None
    from felix.history.html import part

    summary = call("summarise_run", id=run_id)
    content = "".join(part(name, summary) for name in ("run_tiles", "stages", "files"))
    return marimo.Html(
        f'<aside class="felix-page felix-panel" aria-label="Summary of the session">{content}</aside>'
    )
