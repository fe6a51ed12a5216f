"""Each notebook runs from its first cell to its last, on an empty database and on the demo's past."""

from contextlib import closing

import pytest

from felix.demo.past import add_synthetic_past
from felix.store.store import Store
from tests.support.world import PROJECT_ROOT

EXPECTED = {
    "board": ("marimo-anywidget", "marimo-anywidget"),
    "run": ("Nothing has run yet", "Prompts, exactly as sent"),
    "history": ("None in this selection", "tests/test_search.py::test_index_is_fresh"),
    "report": ("No run began in this period", "The dearest runs"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("has_past", [False, True])
def test_a_copy_of_the_notebook_runs(quiet_world, name, has_past):
    world = quiet_world
    if has_past:
        with closing((store := Store(world.home.database)).database):
            add_synthetic_past(store)
    copy = world.cli_json("notebook", name, "--copy-only")["path"]
    export = world.spawn("marimo", "export", "html", "--no-include-code", copy, "-o", "out.html")
    assert export.wait(120) == 0, export.output()
    assert EXPECTED[name][has_past] in (world.root / "out.html").read_text()


def test_a_copy_that_has_been_edited_is_kept(quiet_world):
    copy = quiet_world.root / "felix_history.py"
    assert quiet_world.cli_json("notebook", "--copy-only")["path"] == str(copy)
    assert copy.read_text() == (PROJECT_ROOT / "notebooks/history.py").read_text()
    copy.write_text("# Mine.")
    quiet_world.cli_json("notebook", "--copy-only")
    assert copy.read_text() == "# Mine."
