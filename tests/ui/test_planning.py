"""Goals, gates, chains and imports in Chromium."""

import threading

import pytest
from playwright.sync_api import expect

from felix.demo.script import Wait
from tests.support.browser import Tab
from tests.support.pictures import png
from tests.support.stories import EXPLORE, feature, proposed, story, turn
from tests.support.world import free_port, link_of, wait_for


@pytest.mark.slow
def test_a_goal_becomes_a_diamond_that_runs_on_auto_pilot_through_a_restart(quiet_world, browser):
    world, port, is_restarted = quiet_world, free_port(), threading.Event()
    world.project(policy={"plan": True})
    diamond = [proposed("top"), proposed("left", 1), proposed("right", 1), proposed("bottom", 2, 3)]
    world.model.scripts["Build the diamond"] = {"decompose": [turn(summary="Four slices.", tickets=diamond)]}
    for name, code in (
        ("top", ""),
        ("left", "import top\n"),
        ("right", "import top\n"),
        ("bottom", "import left, right\n"),
    ):
        world.model.scripts[name] = feature(name, code) | {"plan": [turn(summary=f"Add {name}.py.")] * 3}
    world.model.scripts["left"]["explore"] = [[Wait(is_restarted.is_set), *EXPLORE]] * 2
    board = world.spawn("felix", "board", "--headless", "--port", port)
    tab = Tab(browser, link_of(board))
    tab.button("New ticket").click()
    tab.button("Goal").click()
    tab.fill("Goal", "Build the diamond")
    tab.page.get_by_label("Auto-pilot").check()
    tab.photograph("goal")
    tab.button("Split into tickets").click()
    tab.sees("It became 4 tickets")
    tab.button("Close").click()
    expect(tab.card(5)).to_contain_text("Waits for #3 and #4.")
    tab.button("Graph").click()
    expect(tab.page.locator(".graph .node")).to_have_count(4)
    expect(tab.page.locator(".graph polyline")).to_have_count(4)

    wait_for(lambda: any(each.title == "left" for each in world.model.requests))
    tab.photograph("graph")
    board.kill()
    board.wait()
    is_restarted.set()
    world.spawn("felix", "board", "--headless", "--port", port)
    expect(tab.page.locator(".graph .node", has_text="PR #")).to_have_count(4, timeout=120_000)
    bases = {pull["head"]: pull["base"] for pull in world.github.pulls}
    assert bases == {
        "felix/2-top": "main",
        "felix/3-left": "felix/2-top",
        "felix/4-right": "felix/2-top",
        "felix/5-bottom": "felix/3-left",
    }
    assert [world.show(each)["proof"] for each in range(2, 6)] == ["proven"] * 4
    assert [each["path"] for each in world.call("show_diff", id=5)["files"]] == [
        "bottom.py",
        "tests/test_bottom.py",
    ]
    tab.button("Board").click()
    tab.photograph("stack")


@pytest.mark.slow
def test_a_plan_is_sent_back_with_feedback_before_it_is_approved(quiet_world, browser):
    world = quiet_world
    world.project()
    plans = [
        turn(summary="1. Rewrite `calc.py`.\n2. Add a test."),
        turn(summary="1. Change the sign in `add`.\n2. Add a test."),
    ]
    world.model.scripts["Fix add"] = story() | {
        "plan": plans,
        "spec": [turn(summary="`add` returns the sum.", criteria=["add(2, 3) is 6"])],
    }
    tab = Tab(browser, world.board().link)
    tab.button("New ticket").click()
    tab.fill("Title", "Fix add")
    tab.page.get_by_label("Plan first").check()
    tab.page.get_by_label("Attach files").set_input_files(
        {"name": "shot.png", "mimeType": "image/png", "buffer": png()}
    )
    tab.sees("shot.png")
    tab.photograph("new-ticket")
    tab.button("Add to Backlog").click()
    tab.drag(1, "in_progress")
    tab.button("Pipeline").click()
    expect(tab.page.get_by_role("region", name="Spec ready")).to_contain_text("Needs approval")
    tab.photograph("pipeline")
    tab.button("Read the spec").click()
    tab.button("Edit the spec").click()
    tab.fill("Acceptance criteria", "add(2, 3) is 5")
    tab.button("Approve with my edits").click()

    tab.sees("This plan needs your approval")
    tab.fill("What should be different?", "Change as little as you can.")
    tab.button("Send back").click()
    expect(tab.page.locator(".gate .plus")).to_have_text("+1. Change the sign in `add`.")
    expect(tab.page.locator(".attachments img")).to_be_visible()
    tab.photograph("gate")
    tab.button("Approve").click()
    tab.sees("Proven: Felix ran")
    world.settled(1)
    assert "Change the sign in `add`." in world.prompts("review")[0]
    assert (world.show(1)["criteria"], tab.errors) == (["add(2, 3) is 5"], [])


@pytest.mark.slow
def test_importing_chaining_and_editing_proposals(quiet_world, browser):
    world = quiet_world
    world.project()
    world.model.models = ["m-small", "m-large"]
    tab = Tab(browser, world.board().link)
    tab.button("New ticket").click()
    tab.button("Import").click()
    for text, seen in (
        ("Title;Kind\nOne;epic\n", "Line 2: kind"),
        ("Backlog\n\nTITLE;Criteria\nOne;It works\nTwo;\nThree;\n", "It works"),
    ):
        tab.page.get_by_label("A CSV or JSON file").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )
        tab.sees(seen)
    tab.photograph("import")
    tab.button("Add 3 tickets to Backlog").click()

    tab.button("Graph").click()
    tab.fill("Name of a new chain", "Counting")
    tab.button("New chain").click()
    for number, title in enumerate(("One", "Two", "Three"), start=1):
        tab.fill("Add a step", title)
        tab.button(f"#{number} {title}").click()
        expect(tab.page.locator(".chain li")).to_have_count(number)
    tab.page.get_by_label("Model of #2").select_option("m-large")
    wait_for(lambda: world.show(2)["model"] == "m-large")
    top = tab.page.locator(".chain li").first.bounding_box()
    tab.page.locator(".chain .grip").last.hover()
    tab.page.mouse.down()
    tab.page.mouse.move(top["x"] + 10, top["y"] + 4, steps=15)
    tab.page.locator('.chain li:first-child[data-ticket="3"]').wait_for()
    tab.page.mouse.up()
    wait_for(lambda: [world.show(each)["follows"] for each in (1, 2, 3)] == [3, 1, None])
    tab.photograph("chain")

    ideas = [
        proposed(title, files=["calc.py"], description="It has no test.")
        for title in ("Test double", "Type the module")
    ]
    world.model.scripts["Suggest improvements"] = {
        "suggest": [turn(summary="I read calc.py.", tickets=ideas)]
    }
    tab.button("New ticket").click()
    tab.button("Suggest").click()
    tab.button("Suggest improvements").click()
    first = tab.page.get_by_role("group", name="Proposed ticket 1")
    first.get_by_text("Edit", exact=True).click()
    first.get_by_label("Title").fill("Test double well")
    tab.page.get_by_label("2. Type the module").uncheck()
    tab.photograph("proposals")
    tab.button("Add to Backlog").click()
    tab.sees("It became 1 ticket")
    assert world.show(5)["title"] == "Test double well"
    tab.button("Close").click()
    tab.button("Settings").click()
    tab.page.get_by_text("A model for each stage").click()
    tab.page.get_by_label("Model for review").select_option("m-large")
    wait_for(lambda: world.call("status")["settings"]["stage_models"] == {"review": "m-large"})
    tab.photograph("settings-models")
    assert tab.errors == []
