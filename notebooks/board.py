import marimo

__generated_with = "0.26.1"
app = marimo.App(width="full", app_title="Felix", css_file="board.css")


@app.cell
def _():
    import marimo as mo

    from felix.client.shared import board_connection
    from felix.ui.link import announce_under_marimo
    from felix.ui.panel import SessionPanel
    from felix.ui.widget import BoardWidget

    connection = board_connection()
    announce_under_marimo(connection.home)
    panel = SessionPanel(connection)
    board = mo.ui.anywidget(BoardWidget(connection))
    board
    return board, panel


@app.cell
def _(board, panel):
    # Reruns when the board's `selected_ticket` or `last_event_id` changes.
    panel.draw(board.watched_ticket)
    return


if __name__ == "__main__":
    app.run()
