# /// script
# [tool.marimo.display]
# theme = "system"
# ///

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Felix: report", css_file="felix.css")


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

    from felix.history.report import report_body
    from felix.ui.cells import explained, report_options

    with explained():
        body = report_body(**report_options())
    mo.Html(body)
    return


if __name__ == "__main__":
    app.run()
