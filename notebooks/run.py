# /// script
# [tool.marimo.display]
# theme = "system"
# ///

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="full", app_title="Felix: run", css_file="felix.css")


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

    from felix.history.record import RunRecord
    from felix.ui import run_cells as cells
    from felix.ui.widget import RunWidget

    pickers = cells.pickers()
    get_milestones, set_milestones = mo.state(None)
    pickers.hstack(justify="start", gap=1.5, wrap=True)
    return RunRecord, RunWidget, cells, get_milestones, pickers, set_milestones


@app.cell
def _(RunWidget, cells, mo, pickers):
    run_ids = cells.chosen_runs(pickers.value)
    stream = mo.ui.anywidget(RunWidget(*run_ids))
    stream
    return run_ids, stream


@app.cell
def _(RunRecord, cells, get_milestones, run_ids, set_milestones, stream):
    # Reruns as the agent works, because the stream's `last_event_id` changes.
    _ = stream.last_event_id
    records = [RunRecord(run_id) for run_id in run_ids]
    if (_reached := [record.milestone for record in records]) != get_milestones():
        set_milestones(_reached)
    cells.progress(records)
    return (records,)


@app.cell
def _(cells, records):
    cells.tests(records)
    return


@app.cell
def _(RunRecord, cells, get_milestones, run_ids):
    # These are large, so they are drawn again only when a turn or a stage begins or ends.
    get_milestones()
    at_milestone = [RunRecord(run_id) for run_id in run_ids]
    cells.spending(at_milestone)
    return (at_milestone,)


@app.cell
def _(at_milestone, cells):
    cells.documents(at_milestone)
    return


if __name__ == "__main__":
    app.run()
