"""The board without a mouse, and what it does for someone who is looking elsewhere."""

import re

import pytest
from playwright.sync_api import expect

from felix.demo.script import Wait, shell
from tests.support.browser import Tab
from tests.support.stories import FIX, IDLE, story, turn
from tests.support.world import link_of, plain_marimo, wait_for

SPEC = turn(summary="`add` returns the sum.", criteria=["add(2, 3) is 5"])
NOTIFICATIONS = """
  document.hasFocus = () => false;
  window.notified = [];
  window.Notification = class { static permission = "granted"; constructor(title) { notified.push(title); } };
"""


def has_cursor(tab, ticket_id):
    expect(tab.card(ticket_id).locator(".title")).to_be_focused()


@pytest.mark.slow
def test_the_keys_find_move_sort_and_undo(quiet_world, browser):
    world = quiet_world
    world.project()
    for title in ("Alpha", "Beta", "Gamma <b>"):
        world.ticket(title=title, description="About invoices." * (title == "Beta"))
    world.ticket(title="Delta", column="todo")
    tab = Tab(browser, world.board().link)
    tab.sees("Delta")

    tab.press("j", "j", "j", "k")
    has_cursor(tab, 2)
    tab.press("l")
    has_cursor(tab, 4)
    tab.press("h", "Shift+J", "Shift+J")
    tab.sees_order("backlog", [2, 3, 1])
    tab.press("Shift+L")
    tab.sees_order("todo", [4, 1])
    has_cursor(tab, 1)
    tab.sees("Moved #1 to To Do.")
    tab.press("z")
    tab.sees_order("backlog", [2, 3, 1])

    tab.press("e")
    has_cursor(tab, 3)
    tab.press("z")

    # Several at once.
    has_cursor(tab, 1)
    tab.press("x", "k", "x", "b")
    tab.page.keyboard.type("billing, ui\n")
    expect(tab.card(3).locator(".label")).to_have_text(["billing", "ui"])
    tab.press("Escape")
    has_cursor(tab, 3)
    tab.press("p")
    tab.page.keyboard.type("urg\n")
    expect(tab.card(1)).to_contain_text("Urgent")
    tab.photograph("selection")
    tab.press("Delete")
    tab.sees_order("backlog", [2])
    tab.button("Undo").press("Enter")
    tab.sees_order("backlog", [2, 3, 1])

    # Search reads descriptions, and outlives a reload.
    tab.press("/")
    tab.page.keyboard.type("INVOICES")
    tab.sees_order("backlog", [2])
    tab.page.reload()
    tab.sees_order("backlog", [2])
    tab.press("j", "e")
    tab.sees("Archived #2.")
    tab.press("Escape")
    tab.sees_order("backlog", [3, 1])

    # The palette finds what is off the board too, and each ticket has a link.
    tab.press("Control+k")
    tab.page.keyboard.type("beta\n")
    tab.sees("This ticket is archived.")
    assert tab.page.url.endswith("#open=2")
    Tab(browser, tab.page.url).sees("You archived it")
    tab.page.bring_to_front()
    tab.press("e")
    tab.sees("You restored it")
    tab.press("Escape")

    # What is being typed outlives a live change and a reload.
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    tab.press("n")
    tab.page.keyboard.type("Half a jk")
    world.call("move_ticket", id=3, column="done")
    tab.sees_order("done", [3])
    tab.page.keyboard.type(" thought")
    tab.page.reload()
    expect(tab.page.get_by_label("Title")).to_have_value("Half a jk thought")
    tab.press("Control+Enter")
    has_cursor(tab, 5)
    tab.press("?")
    tab.sees("Have a spec written")
    assert tab.errors == []


@pytest.mark.slow
def test_the_cursor_is_always_in_sight_and_typing_never_acts_on_a_ticket(quiet_world, browser):
    world = quiet_world
    world.project()
    world.ticket(story(explore=[turn(blocked="Which?")]))
    (world.root / "many.csv").write_text("Title\n" + "".join(f"Row {number}\n" for number in range(2, 501)))
    world.cli_json("ticket", "import", "many.csv")
    tab = Tab(browser, world.board().link)
    world.settled(world.call("start_ticket", id=1)["id"])
    tab.sees("Which?")

    tab.press("n")
    tab.page.keyboard.type("Last")
    tab.fill("Add a label", "billing")
    tab.press("Control+Enter")
    expect(tab.card(501)).to_contain_text("billing")
    expect(tab.card(501)).to_be_in_viewport()
    tab.press("k", "k", "e")
    has_cursor(tab, 500)
    tab.press("Home", "PageDown")
    has_cursor(tab, 10)
    expect(tab.card(10)).to_be_in_viewport()

    # A small dialog returns to the ticket, and Back closes that.
    tab.press("Enter", "p")
    tab.page.keyboard.type("high\n")
    tab.sees("You set the priority to high")
    tab.press("i")
    expect(tab.page.get_by_label("Title")).to_be_focused()
    tab.page.get_by_role("heading", name="#10").click()
    tab.page.keyboard.type("see")
    tab.button("Discard changes").click()
    tab.page.go_back()
    has_cursor(tab, 10)

    tab.press("2", "j", "Enter")
    expect(tab.page.get_by_label("Reply to the agent")).to_be_focused()
    assert [each["id"] for each in world.call("list_tickets", shelf="archived")] == [499]
    assert world.show(10)["column"] == "backlog"
    tab.press("Escape", "1")
    for width in (1024, 700):
        tab.page.set_viewport_size({"width": width, "height": 700})
        tab.photograph(f"narrow-{width}")
        expect(tab.button("Settings")).to_be_in_viewport(ratio=1)
    assert tab.errors == []


@pytest.mark.slow
def test_a_spec_is_asked_for_announced_and_approved_by_key_and_every_screen_passes_axe(quiet_world, browser):
    world = quiet_world
    world.project()
    world.ticket(
        story(implement=[turn(blocked="Floats too?"), FIX]) | {"spec": [SPEC]},
        labels=["bug"],
        priority="high",
    )
    world.ticket(title="Later", priority="urgent", labels=["billing", "ui"])
    browser.add_init_script(NOTIFICATIONS)
    tab = Tab(browser, world.board().link)
    tab.sees("Later")
    assert tab.page.locator(".board").evaluate("board => board.scrollWidth <= board.clientWidth")
    tab.press("2")
    tab.sees("Nothing needs you")
    tab.audit("inbox-empty")
    tab.press("1", "j", "s")
    expect(tab.page).to_have_title("(1) Felix")
    tab.press("o")
    tab.sees("This spec needs your approval")
    tab.audit("gate")
    tab.press("a")
    tab.sees("Floats too?")
    tab.audit("question")
    tab.press("Escape")
    tab.button("Inbox 1").click()
    tab.sees("Questions")
    tab.audit("inbox")
    world.resume({"id": 1}, reply="No.")
    tab.sees("Ready for review")
    assert tab.page.evaluate("notified") == [
        "#1 needs approval",
        "#1 has a question",
        "#1 is ready for review",
    ]

    tab.press("1")
    for name, keys, text in (
        ("board", "x", "1 selected"),
        ("ticket", "o", "Start the dev server"),
        ("diff", "d", "a + b"),
        ("terminal", "t", "felix $"),
        ("palette", "Control+k", "Watch the session"),
        ("keys", "?", "Getting about"),
        ("new", "n", "Acceptance criteria"),
        ("pipeline", "3", "Speccing"),
        ("graph", "4", "Dependencies"),
        ("sessions", "5", "The pull request is open"),
        ("lessons", "6", "Lessons of calc"),
    ):
        tab.press(keys)
        tab.sees(text)
        tab.audit(name)
        if tab.page.get_by_role("dialog").count():
            tab.button("Close").click()
    notebook = tab.opens(lambda: (tab.press("5"), tab.button("Notebook").click()))
    expect(notebook.page.get_by_text("Cost so far")).to_be_visible()
    notebook.audit("run")
    for name, text in {
        "Settings": "Notifications",
        "People": "Add a person",
        "Setup and checks": "Dev server",
    }.items():
        tab.button(name).click()
        tab.sees(text)
        tab.audit(name.split()[0].lower())
        assert tab.page.locator(".dialog-body").evaluate("body => body.scrollWidth <= body.clientWidth")
        tab.button("Close").click()
    assert tab.errors == []


@pytest.mark.slow
def test_the_terminal_shows_the_agent_then_takes_over_resizes_and_outlives_a_reload(quiet_world, browser):
    world = quiet_world
    world.project()
    handed_back = Wait(lambda: "by hand" in world.prompts("implement")[-1])
    world.ticket(
        story(implement=[[[shell("printf '\\033[32magent at work\\033[0m\\n'")], handed_back, *IDLE]] * 2)
    )
    marimo, address = plain_marimo(world)
    tab = Tab(browser, address)
    tab.sees("This board is locked")
    tab.page.goto(link_of(marimo))
    world.call("move_ticket", id=1, column="in_progress")
    wait_for(lambda: world.prompts("explore"))
    tab.card(1).locator(".title").click()
    tab.button("Terminal").click()
    screen = tab.page.locator(".xterm-rows")
    expect(screen.get_by_text("agent at work", exact=True)).to_be_visible()
    tab.photograph("terminal-watching")

    tab.button("Pause and take over").click()
    expect(screen).to_contain_text("ticket-1 $")
    expect(tab.page.locator(".xterm textarea")).to_be_focused()

    def columns():
        mark = f"w{len(asked)}"
        asked.append(mark)
        tab.page.keyboard.type(f"echo {mark}=$(stty size | cut -d' ' -f2)\n")
        row = screen.locator("> div").filter(has_text=re.compile(rf"^{mark}=\d+"))
        return int(row.inner_text().partition("=")[2])

    asked = []
    wide = columns()
    tab.page.set_viewport_size({"width": 900, "height": 700})
    wait_for(lambda: columns() < wide - 20)
    tab.page.keyboard.type("kept='héllo 日本'\n")
    tab.page.keyboard.type("echo $((6 * 7)); cat\n")
    expect(screen.get_by_text("42", exact=True)).to_be_visible()
    tab.press("Escape", "Control+c")  # Both are the shell's, and close nothing.
    expect(screen).to_contain_text("^C")
    tab.page.reload()
    expect(screen).to_contain_text("w0=")
    expect(tab.page.locator(".xterm textarea")).to_be_focused()
    tab.page.keyboard.type("sed -i 's/a - b/a + b/' calc.py; echo \"[$kept]\"; ls --color\n")
    expect(screen).to_contain_text("[héllo 日本]")
    tab.photograph("terminal-shell")

    tab.press("Shift+Escape")
    tab.page.keyboard.type("It was the sign.\n")
    assert world.settled(1)["proof"] == "proven"
    assert "It was the sign." in world.prompts("implement")[-1]

    world.call("edit_project", name="calc", dev="python -m http.server 8000")
    tab.button("Open ticket").click()
    expect(tab.page.get_by_role("link", name="Open in VS Code")).to_have_attribute(
        "href", f"vscode://file{world.show(1)['worktree']}"
    )
    tab.button("Start the dev server").click()
    served = tab.opens(tab.page.get_by_role("dialog").get_by_role("link", name="localhost:").click)
    expect(served.page.get_by_role("link", name="calc.py")).to_be_visible()
    assert tab.errors == []


@pytest.mark.slow
def test_a_limit_is_saved_once_it_is_whole_and_no_setting_is_dropped_while_another_is_saving(world, browser):
    world.project()
    tab = Tab(browser, world.board().link)
    tab.button("Settings").click()
    tab.fill("Dollars a day", "")
    tab.page.keyboard.type("25", delay=200)
    assert world.call("status")["settings"]["day_cap_usd"] == 50
    with world.connection.engine.board.lock:
        tab.fill("Dollars a ticket", "2.5")
        tab.fill("Seconds a command", "77")
        tab.page.keyboard.press("Enter")
    wanted = {"day_cap_usd": 25, "ticket_cap_usd": 2.5, "command_seconds": 77}
    wait_for(lambda: wanted.items() <= world.call("status")["settings"].items())

    tab.fill("Dollars a day", "-3")
    tab.page.keyboard.press("Tab")
    tab.sees("Dollars a day stays at 25. It should be greater than 0.")
    expect(tab.page.get_by_label("Dollars a day")).to_have_value("25")
    tab.photograph("refused-limit")
