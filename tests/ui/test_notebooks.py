"""The run and history notebooks, and reports, in Chromium."""

import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from felix.demo.past import add_synthetic_past
from felix.demo.script import Wait, read, say, shell
from felix.history.questions import QUESTIONS
from felix.store.store import Store
from tests.support.browser import Tab
from tests.support.stories import EXPLORE, FIX, IDLE, story, turn
from tests.support.world import link_of, plain_marimo, wait_for


@pytest.mark.slow
def test_a_runs_cells_change_as_it_works_and_its_stream_can_be_searched_brushed_and_folded(
    quiet_world, browser
):
    world, may_go_on = quiet_world, threading.Event()
    world.project()
    looking = [
        [say("A **bold** plan."), shell("printf '\\033[31mNeedle (red)\\033[0m\\n'")],
        Wait(may_go_on.is_set),
        [read("calc.py")],
        EXPLORE[-1],
    ]
    world.ticket(story(explore=[looking], implement=[IDLE, FIX]))
    world.ticket(story(explore=[[Wait(may_go_on.is_set), *EXPLORE]]), title="Second")
    board = Tab(browser, world.board().link)
    for ticket_id in (1, 2):
        world.call("move_ticket", id=ticket_id, column="in_progress")
        world.when(ticket_id, stage="explore")
    board.button("Sessions").click()
    expect(board.page.get_by_role("log")).to_have_count(2)
    tab = board.opens(board.button("Notebook").first.click)
    page, cells = tab.page, tab.page.locator(".felix-page")

    expect(page.locator(".event strong")).to_have_text("bold")
    expect(cells.get_by_text("No turn has ended yet.").first).to_be_visible()
    expect(cells.locator(".file")).to_have_count(0)
    tab.fill("Guide the agent while it works", "Mind the signs.")
    tab.button("Send").click()
    wait_for(lambda: "Mind the signs." in world.told_to_model())
    tab.photograph("run-live")
    may_go_on.set()
    expect(cells.locator(".file").first).to_contain_text("tests/test_add.py")
    expect(cells.get_by_role("row", name="test_add").locator(".outcome")).to_have_text(
        ["failed", "failed", "passed"]
    )
    expect(cells.locator("marimo-vega")).to_have_count(2)
    tab.sees("The pull request is open")
    cells.locator("summary", has_text="write-tests").click()
    expect(cells.get_by_text("Write the tests that show each")).to_be_visible()

    tab.fill("Search the run", "needle (RED")
    expect(page.get_by_role("status").filter(has_text="4 events")).to_be_visible()
    tab.photograph("run-search")
    page.get_by_label("Kind of event").select_option("Edits")
    tab.sees("Nothing matches.")
    page.get_by_label("Kind of event").select_option("Commands")
    page.locator(".event.output").first.get_by_role("button", name="Show in place").click()
    expect(page.locator(".event.anchor")).to_be_in_viewport()
    page.locator(".event.command", has_text="Needle").first.get_by_role(
        "button", name="Fold this command"
    ).click()
    expect(page.locator(".event.output", has_text="Needle")).to_have_count(1)
    page.locator(".event.stage", has_text="Write tests").get_by_role("button", name="Fold this stage").click()
    expect(page.locator(".event.edit")).to_have_count(0)

    page.locator(".timeline").scroll_into_view_if_needed()
    visit = page.locator(".visit.write-tests").bounding_box()
    page.mouse.move(visit["x"] + 2, visit["y"] + 5)
    page.mouse.down()
    page.mouse.move(visit["x"] + visit["width"] + 2, visit["y"] + 5, steps=4)
    page.mouse.up()
    expect(page.locator(".event.edit")).to_have_count(1)
    expect(page.get_by_role("log").get_by_text("Needle")).to_have_count(0)
    tab.photograph("run-brushed")

    world.settled(2)
    page.goto(f"{page.url}&compare=2")
    expect(page.get_by_role("log")).to_have_count(2)
    expect(cells.get_by_role("heading", name="Run 2: #2 Second")).to_be_visible()
    tab.photograph("run-compared")
    assert tab.errors == board.errors == []


@pytest.mark.slow
def test_history_is_locked_filtered_and_leads_to_its_runs_and_a_report_opens_offline(quiet_world, browser):
    world = quiet_world
    with closing((store := Store(world.home.database)).database):
        add_synthetic_past(store)
    marimo, address = plain_marimo(world)
    board = Tab(browser, address)
    board.page.goto(link_of(marimo))
    # Plain marimo serves one notebook, so Felix starts a server for the others.
    tab = board.opens(lambda: board.button("History").click())
    page = tab.page
    expect(page.locator("[data-chart]")).to_have_count(len(QUESTIONS))

    stranger, frames = browser.browser.new_page(), []
    stranger.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    for path in ("history/", "run/?run=1"):
        stranger.goto(page.url.partition("history/")[0] + path)
        expect(stranger.get_by_text("This board is locked")).to_be_visible()
    assert frames
    assert "synthetic" not in str(frames)

    page.locator('[data-chart="race-wins"] canvas').click(position={"x": 170, "y": 17})
    expect(page.locator(".felix-drawer")).to_contain_text("Who wins races")
    expect(page.locator(".felix-drawer tbody tr").first).to_contain_text("its race")
    tab.photograph("history-races")

    page.get_by_label("Model").select_option(label="synthetic-small ")
    expect(page.locator(".tiles dd").first).not_to_have_text("120")
    chart = page.locator('[data-chart="cost-by-model"] canvas')
    wait_for(lambda: (chart.bounding_box() or {"height": 99})["height"] < 90)  # One bar is left.
    chart.click(position={"x": 200, "y": 28})
    expect(page.locator(".felix-drawer")).to_contain_text("synthetic-small")
    tab.photograph("history-runs")
    run = tab.opens(page.locator(".felix-drawer a").first.click)
    expect(run.page.locator(".felix-page").get_by_text("synthetic-small · merged")).to_be_visible()
    tab.button("Close").click()
    expect(page.locator(".felix-drawer")).to_have_count(0)

    page.get_by_label("SQL", exact=True).fill("SELECT '<img src=x>' AS tag, count() AS n FROM runs")
    tab.button("Run the query").click()
    expect(page.get_by_role("row", name="<img src=x> 120")).to_be_visible()
    page.get_by_role("row", name="<img src=x> 120").scroll_into_view_if_needed()
    tab.photograph("history-sql")

    board.button("Report").click()
    board.photograph("report-dialog")
    with board.page.expect_download() as saved:
        board.button("Download").click()
    saved.value.save_as(report := world.root / "report.html")
    offline, requests = browser.browser.new_context(offline=True, java_script_enabled=False).new_page(), []
    offline.on("request", lambda request: requests.append(request.url))
    offline.goto(report.as_uri())
    expect(offline.locator("figure > svg")).to_have_count(len(QUESTIONS))
    assert requests == [report.as_uri()]
    assert tab.errors == board.errors == []


@pytest.mark.slow
def test_the_run_notebook_needs_no_board_and_follows_a_run_that_starts_later(quiet_world, browser):
    world = quiet_world
    world.project()
    world.cli("ticket", "run", world.ticket(story(explore=[turn(blocked="Which?"), EXPLORE])))
    marimo, address = plain_marimo(world, "run")
    tab = Tab(browser, address)
    tab.page.goto(link_of(marimo))
    tab.fill("Reply to the agent", "This one.")
    tab.button("Reply and resume").click()
    world.when(1, activity="queued")
    world.cli("ticket", "run", 1).check_returncode()
    tab.sees("The pull request is open")
    expect(tab.page.locator(".felix-page .outcome")).to_have_text(["failed", "passed"])
    assert "Traceback" not in marimo.output()
