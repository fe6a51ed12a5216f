"""The review loop in Chromium."""

import threading

import pytest
from playwright.sync_api import expect

from felix.demo.script import Wait, shell
from tests.support.browser import Tab
from tests.support.stories import FIXED, PYTEST, commented, put, revision, story, turn
from tests.support.world import git

DOCUMENTED = FIXED.replace("b):\n", 'b):\n    """The sum of a and b."""\n')


@pytest.mark.slow
def test_twice_round_comments_revision_and_replies_then_merge_and_the_next_ticket_has_the_lesson(
    quiet_world, browser
):
    world = quiet_world
    world.project()
    world.call("edit_settings", changes={"watch_seconds": 0.2})
    script = story()
    script["learn"][0] = turn(lessons=[{"text": "Give every public function a docstring.", "sources": [1]}])
    world.ticket(script)
    tab = Tab(browser, world.board().link)
    tab.drag(1, "in_progress")
    expect(tab.card(1, "dev_complete")).to_contain_text("PR #1")
    tab.drag(1, "in_review")
    expect(tab.card(1, "dev_complete")).to_contain_text("No comment is unresolved")

    # Round one, from GitHub.
    talk, may_go_on = world.github.talk(), threading.Event()
    first = talk.inline("We give **every** public function a docstring. <img src=x onerror=alert(1)>")
    talk.review("", state="CHANGES_REQUESTED")
    stranger = talk.comment("Could the file say what it is for?", by="passer-by")
    talk.finish_job("SUCCESS")
    for text in ("1 comment", "1 from outside", "Changes requested", "CI passed"):
        expect(tab.card(1)).to_contain_text(text)
    tab.photograph("review-card")
    world.script(
        "revise",
        [
            Wait(may_go_on.is_set),
            *revision(put("calc.py", DOCUMENTED), replies={first["number"]: "Added one to `add`."}),
        ],
    )
    tab.drag(1, "in_review")
    expect(tab.card(1, "in_review")).to_contain_text("Revise")
    tab.photograph("revising")
    may_go_on.set()
    expect(tab.card(1, "dev_complete")).not_to_contain_text("1 comment")
    assert talk.head[:10] in talk.replies[0]

    # Round two: a stranger's comment, once accepted, and one on a line of the diff.
    tab.button("Review").click()
    aside = tab.page.get_by_role("complementary", name="Evidence and comments")
    expect(aside).to_contain_text("Added one to add.")
    expect(aside).to_contain_text("tests/test_add.py::test_add")
    tab.button("Accept").click()
    file = tab.page.get_by_role("region", name="calc.py", exact=True)
    expect(file.locator(".plus .string")).to_have_text('"""The sum of a and b."""')
    file.get_by_role("button", name="Comment on new line 3").click()
    tab.fill("Comment on this line", "What about floats?")
    tab.button("Add comment").click()
    expect(file.locator(".thread")).to_contain_text("What about floats?")
    tab.photograph("review")
    own = file.locator(".thread").get_attribute("data-thread")
    replies = {own: "They work too.", f"comment-{stranger['fullDatabaseId']}": "It does now."}
    world.script("revise", revision(put("calc.py", f'"""Sums."""\n\n\n{DOCUMENTED}'), replies=replies))
    tab.button("Address 2 comments").click()
    expect(aside).to_contain_text("They work too.")
    expect(aside).to_contain_text("It does now.")
    tab.page.get_by_label("Revision", exact=True).select_option("2")
    expect(tab.page.locator(".diff-line.plus")).to_have_count(3)
    tab.photograph("review-revision")
    assert len(talk.replies) == 2

    tab.page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    tab.sees("A reviewer has asked for changes.")
    tab.photograph("merge")
    talk.review("", state="APPROVED")
    tab.button("Merge into main").click()
    expect(tab.card(1, "done")).to_contain_text("PR #1 merged")

    tab.button("Lessons").click()
    tab.sees("We give **every** public function")
    tab.button("Add lesson").click()
    tab.fill("Lesson", "Money is whole cents.")
    tab.fill("Topics", "price invoice")
    tab.button("Save lesson").click()
    expect(tab.page.locator("article.lesson")).to_have_count(2)
    tab.button("Pin").last.click()
    expect(tab.button("Pin").first).to_have_attribute("aria-pressed", "true")
    tab.photograph("lessons")
    with tab.page.expect_download() as saved:
        tab.button("Export for AGENTS.md").click()
    assert "- Give every public function a docstring." in saved.value.path().read_text()

    tab.button("Board").click()
    world.ticket(story(implement=[turn(commented("More."))]), title="Next", kind="chore")
    world.call("edit_project", name="calc", policy={"open_pulls": "click"})
    tab.drag(2, "in_progress")
    tab.button("Open PR").click()
    assert "Give every public function a docstring." in world.prompts("explore")[1]
    tab.fill("Title", "A title of my own")
    tab.photograph("open-pull")
    tab.button("Open pull request").click()
    expect(tab.card(2)).to_contain_text("PR #2")
    assert world.github.pulls[1]["title"] == "A title of my own"
    tab.card(2).locator(".title").click()
    tab.sees("Lessons that it was given")
    tab.photograph("ticket-under-review")
    assert tab.errors == []


@pytest.mark.slow
def test_a_local_change_of_5000_files_can_be_read_worked_on_and_merged(quiet_world, browser):
    world, checkout = quiet_world, quiet_world.checkout()
    world.call("add_project", name="calc", source=str(checkout), setup="", checks=[{"command": PYTEST}])
    many = shell('mkdir data; for n in $(seq 5000); do echo "row $n" > data/$n.txt; done')
    world.ticket(story(implement=[turn(put("calc.py", FIXED), many)]))
    tab = Tab(browser, world.board().link)
    tab.drag(1, "in_progress")
    tab.button("Review").click()
    tab.sees("5,002 files")
    tab.fill("Filter files", "4999")
    tab.sees("row 4999")

    world.script("revise", revision(shell("rm -r data")))
    tab.fill("Tell the agent what to change", "Leave the data out.")
    tab.button("Work on this branch").click()
    tab.sees("No file matches.")
    (checkout / "calc.py").write_text("Mine.")
    tab.page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    tab.button("Merge into main").click()
    tab.sees("has uncommitted work in calc.py")
    git(checkout, "stash", "-q")
    tab.button("Merge into main").click()
    expect(tab.card(1, "done")).to_contain_text("Merged")
    assert (checkout / "calc.py").read_text() == FIXED
