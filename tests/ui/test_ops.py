import pytest
from playwright.sync_api import expect

from felix.demo.script import Wait
from tests.support.browser import Tab
from tests.support.machine import PROBLEM


@pytest.mark.slow
def test_a_repair_shows_live_in_sessions_and_then_in_its_notebook_with_its_ledger(machine, browser):
    world, may_fix = machine.world, []
    (script := machine.directory / "deploy.sh").touch(0o644)
    machine.script(
        look=f"ls -l {script}", sees="-rw-r--r--", probes=[f"test -x {script}"], fixes=[f"chmod u+x {script}"]
    )
    world.model.scripts[PROBLEM]["fix"][0].insert(0, Wait(lambda: may_fix))
    tab = Tab(browser, f"{world.board().link}&view=sessions")
    tab.sees("No sessions yet")
    run = world.spawn("felix", PROBLEM, "--apply")
    tab.sees("Fails: Check 1")
    may_fix.append(True)
    tab.sees("Ops: fixed")
    assert run.wait(30) == 0
    tab.sees("felix undo")
    tab.audit("ops-session")

    notebook = tab.opens(tab.button("Notebook").click)
    expect(notebook.page.get_by_text("report.md")).to_be_visible()
    notebook.photograph("ops-notebook")
    tab.button("Read the report").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("(low, ran)")
    tab.photograph("ops-report")
    assert "chmod u+x" in world.cli("report", "--ticket", 1, "-o", "-").stdout
    assert "cannot be changed" in world.cli("ticket", "move", 1, "in_progress").stderr
    assert tab.errors == notebook.errors == []
