import marimo

__generated_with = "0.26.1"
app = marimo.App()


@app.cell
def _():
    import anywidget
    import marimo as mo

    class Bare(anywidget.AnyWidget):
        _esm = "export default { render({ el }) { el.innerHTML = '<p class=card>Bare</p>' } }"

    mo.ui.anywidget(Bare())
    return


if __name__ == "__main__":
    app.run()
