"""The board in Chromium."""

import os
import signal
import threading
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

import felix
from felix.demo.model import KEY
from felix.demo.script import Wait, edit, read, say, shell, think
from felix.domain.events import EventKind
from tests.standins.github import TOKEN, Token
from tests.support.browser import Tab
from tests.support.stories import EXPLORE, IDLE, story, turn
from tests.support.world import (
    SLUG,
    descendants,
    free_port,
    is_alive,
    link_of,
    plain_marimo,
    wait_for,
)


def save_key(tab, service, key):
    form = tab.page.get_by_role("form", name=f"Set the {service} key")
    form.locator("input").fill(key)
    form.get_by_role("button", name="Check and save").click()


def write_ticket(tab, title):
    tab.button("New ticket").click()
    tab.fill("Title", title)
    tab.fill("Acceptance criteria", "- `add(2, 3)` is 5\n")
    tab.button("Add to Backlog").click()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.slow
def test_from_the_setup_screen_to_a_pull_request_under_plain_marimo(quiet_world, browser):
    world = quiet_world
    del os.environ["ANTHROPIC_API_KEY"], os.environ["GITHUB_TOKEN"]
    world.github.tokens["gists-only"] = Token(scopes="gist")
    world.github.private.add(SLUG)
    url = world.github.host(SLUG, world.checkout(branch="trunk"))
    marimo, address = plain_marimo(world)

    # Locked until the link from the terminal is opened.
    tab = Tab(browser, address)
    tab.sees("This board is locked")
    tab.photograph("locked")
    tab.page.goto(link_of(marimo))
    tab.sees("Welcome to Felix")
    assert "key=" not in tab.page.url

    # Keys.
    save_key(tab, "anthropic", "sk-ant-mistyped")
    tab.sees("Anthropic rejected this API key")
    save_key(tab, "github", "gists-only")
    tab.sees("lacks the repo scope")
    tab.photograph("setup")
    save_key(tab, "anthropic", KEY)
    save_key(tab, "github", TOKEN)
    expect(tab.page.get_by_text("Using the saved key")).to_have_count(2)
    tab.button("Continue").click()

    # A project.
    tab.fill("GitHub URL or local path", "http://127.0.0.1:9/acme/calc")
    tab.button("Clone and add").click()
    tab.sees("Could not clone")
    tab.photograph("first-project")
    may_clone = threading.Event()
    world.github.before["fetch"] = lambda: may_clone.wait(60)
    tab.fill("GitHub URL or local path", url)
    tab.button("Clone and add").click()
    expect(tab.page.get_by_role("progressbar", name="Cloning")).to_be_visible()
    may_clone.set()
    expect(tab.page.get_by_label("Command", exact=True)).to_have_value("python -m pytest")
    expect(tab.page.get_by_label("Default branch")).to_have_value("trunk")
    # The detected setup finds no package index here.
    expect(tab.page.get_by_text("Tickets would block.")).to_be_in_viewport()
    tab.photograph("project-trial")
    tab.fill("Setup", "")
    tab.fill("Command", "python -m pytest -q")
    tab.button("Save and try").click()
    tab.sees("Ready for tickets.")
    tab.page.get_by_text("Sandbox grants").click()
    tab.photograph("project")
    tab.button("Save").click()
    board = tab.page.locator(".felix").bounding_box()
    assert board == {"x": 0, "y": 0, "width": 1440, "height": 860}

    # Tickets: write, edit, reorder, and an illegal drop.
    follower = Tab(browser, address)
    tab.page.bring_to_front()
    tab.button("New ticket").click()
    tab.fill("Description", "It **subtracts**. <img src=x onerror=alert(1)>")
    tab.button("Add to Backlog").click()
    expect(tab.page.get_by_text("The title is empty")).to_be_in_viewport(ratio=1)
    tab.photograph("new-ticket-refused")
    tab.button("Close").click()
    for title in ("Fix ad", "Contradictory", "Never passes", "Fourth"):
        write_ticket(tab, title)
    tab.card(1).click()
    expect(tab.page.locator(".markdown strong")).to_have_text("subtracts")
    tab.sees("<img src=x onerror=alert(1)>")
    tab.button("Edit").click()
    tab.fill("Title", "Fix add")
    world.call("edit_ticket", id=1, description="Edited elsewhere meanwhile.")
    expect(tab.page.get_by_label("Description")).to_have_value("Edited elsewhere meanwhile.")
    tab.button("Save").click()
    expect(follower.card(1)).to_contain_text("Fix add")
    tab.button("Close").click()
    tab.drag(4, "backlog", above=2)
    follower.sees_order("backlog", [1, 4, 2, 3])
    tab.drag(1, "dev_complete")
    tab.sees("Only Felix moves a card to Dev Complete")
    tab.sees_order("backlog", [1, 4, 2, 3])
    tab.photograph("illegal-drop")

    # Three run, and the fourth waits.
    may_finish, may_block = threading.Event(), threading.Event()
    fix = turn(
        [think("The sign is wrong."), read("calc.py")],
        edit("calc.py", "a - b", "a + b"),
        shell("python -m pytest -q"),
    )
    question = turn(blocked="Criteria 1 and 2 contradict each other.")
    world.model.scripts = {
        "Fix add": story(implement=[[*fix[:-1], Wait(may_finish.is_set), fix[-1]]]),
        "Contradictory": story(explore=[[Wait(may_block.is_set), *question], EXPLORE]),
        "Never passes": story(explore=[[Wait(may_finish.is_set), *EXPLORE]], implement=[IDLE] * 3),
        "Fourth": story(explore=[turn([say("Taking my time."), shell("sleep 600")])]),
    }
    for ticket_id in (1, 2, 3, 4):
        tab.drag(ticket_id, "in_progress")
        expect(follower.card(ticket_id, "in_progress")).to_be_visible()
    expect(follower.card(4)).to_contain_text("Queued")
    expect(tab.card(1)).to_contain_text("Implement, cycle 1")
    expect(tab.card(1)).to_contain_text("$0.")
    tab.photograph("running")

    # The session, as it happens, and through a reload.
    tab.card(1).locator(".session-link").click()
    for text in ("The sign is wrong.", "Read calc.py", "+    return a + b", "run by the agent", "2 passed"):
        tab.sees(text)
    panel = tab.page.locator(".felix-panel")
    expect(panel).to_contain_text("calc.py")
    expect(panel).not_to_contain_text("review")
    tab.points_at_the_panel()
    tab.page.reload()
    tab.sees("The sign is wrong.")
    tab.photograph("session-live")
    may_block.set()
    expect(follower.card(2, "blocked")).to_contain_text("Criteria 1 and 2 contradict each other.")
    expect(follower.card(4)).to_contain_text("Explore")
    may_finish.set()
    tab.sees("The pull request is open")
    expect(panel).to_contain_text("review")
    pull_request = follower.card(1, "dev_complete").get_by_role("link", name="PR #1")
    expect(pull_request).to_have_attribute("href", f"{world.github.url}/{SLUG}/pull/1")
    assert world.github.pulls[0]["base"] == "trunk"

    # Blocked, with the reason and a way on.
    expect(follower.card(3, "blocked")).to_contain_text("still fail after 3 attempts")
    tab.page.get_by_role("navigation", name="Sessions").get_by_text("Never passes").click()
    expect(tab.button("Publish as draft")).to_be_in_viewport()
    tab.photograph("session-blocked")
    tab.button("Board").click()
    tab.photograph("board")
    tab.card(2).click()
    tab.fill("Reply to the agent", "The first is right.")
    tab.photograph("blocked-ticket")
    tab.button("Reply and resume").click()
    tab.sees("Proven: Felix ran these tests")
    tab.button("Close").click()
    tab.sees_order("dev_complete", [2, 1])

    # Pause, resume and stop, from the card.
    tab.card(4).get_by_role("button", name="Pause").click()
    expect(follower.card(4, "in_progress")).to_contain_text("Paused")
    tab.photograph("paused")
    tab.card(4).get_by_role("button", name="Resume").click()
    expect(follower.card(4)).to_contain_text("Explore")
    tab.card(4).get_by_role("button", name="Stop").click()
    expect(follower.card(4, "todo")).to_contain_text("Stopped at explore")

    # Done and cancel remove the worktrees.
    worktrees = [Path(world.show(ticket_id)["worktree"]) for ticket_id in (1, 4)]
    tab.drag(1, "done")
    expect(follower.card(1, "done")).to_be_visible()
    tab.card(4).locator(".title").click()
    tab.button("Cancel ticket").click()
    expect(follower.card(4, "done")).to_contain_text("Cancelled")
    wait_for(lambda: not any(worktree.exists() for worktree in worktrees))
    tab.button("Close").click()
    tab.button("Settings").click()
    tab.page.get_by_label("Model", exact=True).select_option("scripted")
    wait_for(lambda: world.call("status")["settings"]["model"] == "scripted")
    tab.fill("Dollars a ticket", "2.5")
    tab.page.keyboard.press("Tab")
    wait_for(lambda: world.call("status")["settings"]["ticket_cap_usd"] == 2.5)
    tab.page.emulate_media(color_scheme="dark")
    tab.photograph("settings-dark")
    assert tab.errors == follower.errors == []
    assert "Traceback" not in marimo.output()


@pytest.mark.slow
def test_ctrl_c_under_plain_marimo_stops_a_run_that_outlived_its_tab(quiet_world, browser):
    world = quiet_world
    world.project()
    world.ticket(story(explore=[turn(shell("echo started; sleep 600"))]))
    marimo, address = plain_marimo(world)
    tab = Tab(browser, address)
    tab.page.goto(link_of(marimo))
    tab.drag(1, "in_progress")
    world.when(1, column="in_progress")
    tab.page.close()
    wait_for(lambda: "started" in world.log(1, "output"))

    children = descendants(marimo)
    os.killpg(marimo.pid, signal.SIGINT)
    marimo.wait(15)
    assert not any(map(is_alive, children))
    assert (world.show(1)["activity"], world.events(1)[-1]["kind"]) == ("queued", "stopped")


@pytest.mark.slow
def test_the_board_answers_while_marimo_takes_no_messages(quiet_world, browser):
    world = quiet_world
    world.project()
    world.ticket()
    page, held = browser.new_page(), []
    page.route("**/set_model_value", lambda route: held.extend([route]))
    tab = Tab(browser, world.board().link, page)
    wait_for(lambda: page.wait_for_timeout(50) or held)
    tab.drag(1, "todo")
    wait_for(lambda: world.show(1)["column"] == "todo")


@pytest.mark.slow
def test_the_board_is_used_before_marimo_has_loaded_and_is_not_disturbed_by_it(world, browser):
    world.project()
    world.run(story())
    page, held = browser.new_page(), []
    page.route("**/assets/index-*.js", lambda route: held.extend([route]), times=1)
    page.goto(world.board().link, wait_until="commit")
    tab = Tab(browser, None, page)
    tab.button("New ticket").click()
    page.keyboard.type("Typed ")

    held.pop().continue_()
    tab.wait_for_marimo()
    page.keyboard.type("throughout")
    expect(page.get_by_label("Title", exact=True)).to_have_value("Typed throughout")
    expect(page).to_have_title("(1) Felix")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    tab.card(1).get_by_text("Fix add").click()
    tab.button("Session").click()
    tab.points_at_the_panel()

    tab.button("Graph").click()
    tab.button("New ticket").click()
    tab.button("Close").click()
    for travel, screen in (
        (page.go_back, "Sessions"),
        (page.go_back, "Board"),
        (page.go_forward, "Sessions"),
    ):
        travel()
        expect(tab.button(screen)).to_have_attribute("aria-current", "true")
    assert not tab.errors


def test_a_visitor_without_the_key_is_sent_nothing(quiet_world, browser):
    world = quiet_world
    world.project()
    world.ticket(title="A private title")
    board = world.board()
    page, frames = browser.new_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    page.goto(board.link.partition("#")[0] + "#view=sessions&ticket=1")
    page.get_by_label("Link or key").fill("a-guess")
    page.get_by_role("button", name="Unlock").click()
    expect(page.get_by_role("alert")).to_contain_text("not this board's key")
    Tab(browser, None, page).wait_for_marimo()
    key = board.link.partition("key=")[2]
    with urllib.request.urlopen(board.link) as response:
        seen = str(frames) + response.read().decode()
    assert frames
    assert "A private title" not in seen
    assert key not in seen


@pytest.mark.slow
def test_a_long_log_and_a_large_board_can_be_reached_from_end_to_end(world, browser):
    world.project()
    for number in range(120):
        world.ticket(title=f"Ticket number {number}")
    engine = world.connection.engine
    ticket = engine.store.tickets.get(1)
    for number in range(100_000):
        engine.journal.add(ticket, EventKind.TEXT, f"Line {number}.")
    tab = Tab(browser, world.board().link)  # This board is not the owner: it goes through the API.

    tab.card(1).hover()
    wait_for(lambda: tab.page.mouse.wheel(0, 3000) or tab.card(120).count())
    tab.page.goto(tab.page.url + "#view=sessions&ticket=1")
    tab.page.reload()
    expect(tab.page.get_by_text("Line 99999.")).to_be_in_viewport()
    tab.page.mouse.move(700, 400)
    wait_for(lambda: tab.page.mouse.wheel(0, -1500) or tab.page.get_by_text("Line 99100.").count())
    tab.button("Start").click()
    expect(tab.page.get_by_text("Line 0.")).to_be_in_viewport()
    engine.journal.add(ticket, EventKind.TEXT, "The very last line.")
    tab.button("Latest").click()
    expect(tab.page.get_by_text("The very last line.")).to_be_in_viewport()


@pytest.mark.slow
def test_the_setup_screen_offers_the_demo_which_needs_no_key(quiet_world, browser):
    del os.environ["ANTHROPIC_API_KEY"], os.environ["GITHUB_TOKEN"]
    board = quiet_world.board()
    setup = Tab(browser, board.link)
    with browser.expect_page() as opened:
        setup.button("Try the demo").click()
    demo = opened.value
    expect(demo.get_by_text("Demo: scripted model")).to_be_visible()
    expect(demo.locator(".dev_complete .card")).to_have_count(3, timeout=120_000)
    expect(demo.locator(".blocked .card")).to_contain_text("contradict")

    key = demo.evaluate("localStorage.getItem('felix-access-key')")
    sample = felix.connect(demo.url.partition("/#")[0], key)
    sample.call("add_comment", id=1, body="Name the separator.")
    sample.call("move_ticket", id=1, column="in_review")
    sample.call("choose_for_ticket", id=5, changes={"spec": True, "plan": True, "autopilot": True})
    sample.call("start_ticket", id=5)
    wait_for(lambda: len(sample.call("list_comments", id=1)) == 2)
    expect(demo.locator(".dev_complete .card")).to_have_count(4, timeout=120_000)
    assert quiet_world.model.requests == []

    demo.evaluate("location.hash = 'open=1'")
    expect(demo.get_by_role("dialog")).to_contain_text("thousands separators")
    expect(demo.get_by_label("Project shown")).to_have_value("shop")

    children = descendants(board)
    board.terminate()
    wait_for(lambda: not any(map(is_alive, children)))


@pytest.mark.slow
def test_felix_opens_the_browser_unlocked_with_a_link_that_works_once(quiet_world, browser):
    world, opened = quiet_world, quiet_world.root / "opened"
    os.environ["BROWSER"] = f"sh -c 'echo $0 > {opened}' %s"
    board = world.spawn("felix", "board", "--port", 0)
    link = wait_for(lambda: opened.exists() and opened.read_text().strip())
    assert link_of(board).partition("key=")[2] not in link
    Tab(browser, link).sees("Add your first project")
    Tab(browser.browser.new_context(), link).sees("This board is locked")


@pytest.mark.slow
def test_a_page_says_when_felix_is_gone_and_comes_back_with_it(quiet_world, browser):
    world, port = quiet_world, free_port()
    world.project()
    board = world.spawn("felix", "board", "--headless", "--port", port)
    tab = Tab(browser, link_of(board))
    tab.button("New ticket").click()
    tab.fill("Title", "Half written")
    board.kill()
    board.wait()
    tab.button("Add to Backlog").click()
    tab.sees("What you typed is kept.")
    tab.photograph("lost")
    world.ticket(title="Added meanwhile")
    world.spawn("felix", "board", "--headless", "--port", port)
    tab.sees("Added meanwhile")
    expect(tab.page.get_by_label("Title")).to_have_value("Half written")
