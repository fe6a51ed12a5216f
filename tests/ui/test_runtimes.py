"""Choosing runtimes and deciding a race in Chromium."""

import os
import threading

import pytest
from playwright.sync_api import expect

from felix.demo.script import Wait
from tests.standins.models import Local
from tests.support.browser import PHONE, Tab, another_profile
from tests.support.runtimes import provide
from tests.support.stories import FIX, IDLE, commented, racing, story, turn


@pytest.mark.slow
def test_a_newcomer_with_only_a_local_model_gets_to_the_board(quiet_world, browser):
    world = quiet_world
    provide(world)
    del os.environ["ANTHROPIC_API_KEY"], os.environ["OPENAI_API_KEY"]
    world.model.local["tiny:1b"] = Local(8192)
    world.project()
    tab = Tab(browser, world.board().link)
    expect(tab.button("Continue")).to_be_disabled()
    tab.page.get_by_text("Or use Codex, Aider or a local model").click()
    tab.sees("takes at most 8,192 tokens")
    tab.page.get_by_label("Model", exact=True).select_option("ollama:coder:latest")
    tab.audit("setup-runtimes")
    tab.button("Continue").click()
    world.run()
    expect(tab.card(1, "dev_complete")).not_to_contain_text("$")

    world.model.local["coder:latest"].loaded_context = 4096
    tab.button("Settings").click()
    tab.sees("OLLAMA_CONTEXT_LENGTH=65536")
    tab.audit("settings-runtimes")
    assert tab.errors == []


@pytest.mark.slow
def test_a_race_is_chosen_watched_compared_and_decided_on_the_board(quiet_world, browser):
    world, released = quiet_world, threading.Event()
    provide(world)
    world.project()
    world.model.scripts["Fix add"] = story()
    held = [Wait(released.is_set), *turn(commented("Works for negative numbers too."))]
    racing(world, {"scripted": [held], "codex:gpt-x": [FIX], "ollama:coder:latest": [IDLE] * 3}, start=False)
    world.model.scripts["Fix add, by coder:latest"] = {"implement": [IDLE] * 3}
    world.call("choose_for_ticket", id=1, changes={"race": []})
    link = world.board().link
    tab = Tab(browser, link)
    tab.card(1).get_by_role("button", name="Fix add").click()
    tab.page.get_by_text("Best of several").click()
    tab.page.get_by_label("Model 1 in the race").select_option("scripted")
    tab.page.get_by_label("Model 2 in the race").select_option("Another model…")
    tab.page.get_by_label("Model 2 in the race").fill("codex:gpt-x")
    tab.press("Enter")
    world.when(1, race=["scripted", "codex:gpt-x"])
    expect(tab.page.get_by_label("Model 2 in the race")).to_have_value("codex:gpt-x")
    tab.page.get_by_label("Model 3 in the race").select_option("ollama:coder:latest")
    world.when(1, race=["scripted", "codex:gpt-x", "ollama:coder:latest"])
    tab.audit("race-choice")
    tab.button("Close").click()
    tab.drag(1, "in_progress")
    expect(tab.card(1)).to_contain_text("Racing")
    tab.photograph("race-card")
    tab.button("Sessions").click()
    tab.sees("codex:gpt-x, for #1")
    tab.photograph("race-sessions")
    tab.button("Board").click()
    tab.button("Compare the models").click()
    expect(tab.page.get_by_role("region", name="codex:gpt-x")).to_contain_text("Passed")
    released.set()
    lane = tab.page.get_by_role("region", name="scripted", exact=True)
    expect(lane).to_contain_text("Works for negative numbers too.")
    world.when(1, activity="approval")
    tab.sees("tokens at an unknown price")
    tab.audit("race")

    phone = Tab(another_profile(browser, **PHONE), link.replace("/#", "/mobile#"))
    phone.button("Compare the models").click()
    phone.sees("tokens at an unknown price")
    phone.photograph("race-phone")

    lane.get_by_role("button", name="Pick this one").click()
    expect(tab.card(1, "dev_complete")).to_contain_text("over $")
    tab.card(1).get_by_role("button", name="Fix add").click()
    tab.sees("Best of 3: scripted was taken")
    tab.photograph("race-won")
    assert tab.errors == phone.errors == []
