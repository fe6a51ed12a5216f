# /// script
# [tool.marimo.display]
# theme = "system"
# ///

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="full", app_title="Felix", css_file="felix.css")


@app.cell
def _():
    import marimo as mo

    from felix.ui.panel import session_panel
    from felix.ui.widget import BoardWidget

    board = mo.ui.anywidget(BoardWidget())
    board
    return board, session_panel


@app.cell
def _(board, session_panel):
    # Reruns when the board's `selected_ticket` or `last_event_id` changes.
    session_panel(board.watched_ticket)
    return


if __name__ == "__main__":
    app.run()
