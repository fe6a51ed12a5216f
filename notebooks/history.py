# /// script
# [tool.marimo.display]
# theme = "system"
# ///

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="full", app_title="Felix: history", css_file="felix.css")


@app.cell
def _():
    import marimo as mo

    from felix.ui.widget import Gate

    gate = mo.ui.anywidget(Gate())
    gate
    return gate, mo


@app.cell
def _(gate, mo):
    # Nothing below runs until the visitor has shown the access key.
    mo.stop(not gate.is_open)

    import felix.history as history  # noqa: F401 - for your own cells: history.runs(), history.sql(...)
    from felix.ui import history_cells as cells
    from felix.ui.cells import title

    filters = cells.filters()
    get_pick, set_pick = mo.state(None)
    close = mo.ui.button(label="Close", on_change=lambda _: set_pick(None))
    mo.vstack([title("History"), filters.hstack(justify="start", gap=1.5, wrap=True)])
    return cells, close, filters, get_pick, set_pick


@app.cell
def _(cells, filters):
    scope = cells.scope_of(filters.value)
    cells.headline(scope)
    return (scope,)


@app.cell
def _(cells, scope, set_pick):
    cost = cells.Section("What it costs", scope, set_pick)
    cost.view
    return


@app.cell
def _(cells, scope, set_pick):
    quality = cells.Section("How often it is right", scope, set_pick)
    quality.view
    return


@app.cell
def _(cells, scope, set_pick):
    timing = cells.Section("Where the time goes", scope, set_pick)
    timing.view
    return


@app.cell
def _(cells, scope, set_pick):
    failures = cells.Section("What goes wrong", scope, set_pick)
    failures.view
    return


@app.cell
def _(cells, scope, set_pick):
    waste = cells.Section("What looks wasteful", scope, set_pick)
    waste.view
    return


@app.cell
def _(cells, close, get_pick, scope):
    cells.runs_behind(get_pick(), scope, close)
    return


@app.cell
def _(cells, mo):
    query = cells.sql_form()
    mo.vstack([cells.sql_intro(), query])
    return (query,)


@app.cell
def _(cells, gate, query):
    cells.sql_result(query.value, gate.visitor_key)
    return


if __name__ == "__main__":
    app.run()
