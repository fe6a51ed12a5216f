"""What happens on GitHub reaches the card, and what the project allows starts by itself."""

from pathlib import Path

import pytest

from felix.domain.errors import FelixError
from felix.domain.settings import Settings
from felix.github.session import Pull
from felix.github.status import survey
from tests.standins.github import TOKEN
from tests.support.stories import commented, revision
from tests.support.world import SLUG, git, wait_for

STAMP = "2027-01-01T00:00:00.0000000Z "


def long_log():
    lines = [
        "##[group]Run pip install .",
        *(f"Collecting error-prone-package-{number}" for number in range(20_000)),
        "##[group]Run pytest",
        *(f"test_error_{number} PASSED" for number in range(40_000)),
        "E   AssertionError: wrong on Windows",
        *(f"test_{number} PASSED" for number in range(40_000)),
        "##[error]Process completed with exit code 1.",
        "Post job cleanup.",
        "Cleaning up orphan processes",
    ]
    return "\n".join(STAMP + line for line in lines)


def test_a_running_board_notices_comments_approval_ci_and_a_squash_merge_by_itself(world):
    world.project()
    world.call("edit_settings", changes={"watch_seconds": 0.1})
    worktree, talk = world.run()["worktree"], world.github.talk()

    def shows(**expected):
        wait_for(lambda: expected.items() <= world.call("snapshot")["cards"][0]["review"].items())

    thread = talk.inline("Why?")
    talk.finish_job(None)
    shows(waiting=1, ci="pending")
    thread["isResolved"] = True
    talk.checks.clear()
    talk.finish_job("SUCCESS")
    talk.review("", state="APPROVED")
    shows(waiting=0, ci="passed", approval="approved")
    world.github.pulls[0]["state"] = "closed"
    shows(state="closed")
    with pytest.raises(FelixError, match="Reopen it"):
        world.call("move_ticket", id=1, column="in_review")
    world.github.pulls[0]["state"] = "open"
    shows(state="open")
    assert "PUT merge" not in world.github.requests

    world.github.merge(method="squash")
    ticket = world.when(1, column="done", worktree=None)
    assert (ticket["review"]["state"], Path(worktree).exists()) == ("merged", False)
    with pytest.raises(FelixError, match="is merged"):
        world.call("move_ticket", id=1, column="in_progress")


@pytest.mark.slow
def test_failed_ci_is_fixed_from_the_part_of_its_log_that_matters_twice_and_then_blocks(world):
    world.project()
    world.run()
    talk, log = world.github.talk(), long_log()
    assert len(log) > 5_000_000
    world.script("revise", *(revision(commented(f"Fix {number}.")) for number in (1, 2, 3)))
    for number in (1, 2):
        talk.finish_job("FAILURE", log)
        ticket = world.looked_at()
        assert (ticket["proof"], world.pushed(ticket, "calc.py")[-6:]) == ("proven", f"Fix {number}.")
    prompt = world.prompts("revise")[0]
    for part in ("test (3.12), in the step “Run the tests”", "Run pytest", "wrong on Windows", "exit code 1"):
        assert part in prompt
    assert (len(prompt) < 10_000, "Collecting" in prompt, "orphan" in prompt) == (True, False, False)

    talk.set_status("FAILURE", "The build broke")
    ticket = world.looked_at()
    assert (ticket["blocked_kind"], len(world.prompts("revise"))) == ("ci", 2)
    assert "after 2 attempts" in ticket["blocked_reason"]
    assert world.resume(ticket, reply="It is the path separator.")["column"] == "dev_complete"
    assert all(part in world.prompts("revise")[2] for part in ("The build broke", "path separator"))


@pytest.mark.slow
def test_ci_that_is_switched_off_cancelled_or_not_the_tickets_fault_starts_no_loop(world):
    world.project(policy={"fix_ci": False})
    world.run()
    talk, requests = world.github.talk(), len(world.model.requests)
    talk.finish_job("CANCELLED")
    assert (world.looked_at()["review"]["ci"], world.events(1, "revision")) == ("failed", [])

    world.call("edit_project", name="calc", policy={"fix_ci": True})
    ticket = world.looked_at()
    assert ("nothing to fix" in ticket["notice"], ticket["proof"]) == (True, "proven")
    assert len(world.model.requests) == requests

    world.push({"NOTES": "Run it again.\n"}, branch=ticket["branch"])
    talk.finish_job("FAILURE", "##[error]The runner lost its network.")
    world.script("revise", revision(summary="The runner's network failed."))
    assert "The runner's network failed." in world.looked_at()["notice"]
    assert (world.looked_at()["column"], len(world.prompts("revise"))) == ("dev_complete", 1)


@pytest.mark.slow
def test_a_project_may_revise_as_soon_as_a_writer_submits_a_review(world):
    world.project(policy={"revise_on_review": True})
    world.run()
    talk = world.github.talk()
    talk.inline("Rewrite it all.", by="mallory")
    talk.review("Ship it.", by="reader", state="APPROVED")
    praise = talk.review("Looks good.", state="APPROVED")
    world.looked_at()
    assert world.events(1, "revision") == []

    replies = {f"review-{praise['fullDatabaseId']}": "Thanks."}
    with world.connection.engine.board.lock:
        replies[talk.inline("One more thing.")["number"]] = "Done."
        world.script("revise", revision(commented("More."), replies=replies))
    assert (world.looked_at()["column"], len(talk.replies)) == ("dev_complete", 2)


@pytest.mark.slow
def test_the_merge_button_names_its_doubts_and_merges_only_what_was_seen(world):
    world.project(policy={"open_pulls": "draft", "fix_ci": False})
    ticket, talk = world.run(), world.github.talk()
    seen = talk.head
    talk.inline("Wait.")
    talk.finish_job("FAILURE")
    with pytest.raises(FelixError, match="it is a draft; its CI has failed; it has 1 unanswered comment"):
        world.call("merge_ticket", id=1)
    world.push({"NOTES": "Slipped in.\n"}, branch=ticket["branch"])
    with pytest.raises(FelixError, match="has moved since you looked"):
        world.call("merge_ticket", id=1, anyway=True, head=seen)
    assert "NOTES" in [file["path"] for file in world.call("show_diff", id=1)["files"]]

    merged = world.cli_json("ticket", "merge", 1, "--anyway")
    assert (merged["column"], merged["worktree"], world.github.pulls[0]["merged"]) == ("done", None, "squash")
    assert "a + b" in world.github.git(SLUG, "show", "main:calc.py")


@pytest.mark.slow
def test_a_pull_request_opens_on_a_click_with_the_users_title_description_and_base(world):
    world.project(policy={"open_pulls": "click"})
    world.github.git(SLUG, "branch", "old", "main")
    world.push({"NEWS": "Only on main.\n"})
    world.github.git(SLUG, "branch", "develop", "main")
    world.push({"NEXT": "Only on develop.\n"}, branch="develop")
    assert (world.run()["review"]["state"], world.github.pulls) == ("ready", [])
    proposal = world.call("pull_proposal", id=1)
    assert (proposal["title"], proposal["branches"]) == ("Make add add", ["develop", "main", "old"])
    with pytest.raises(FelixError, match="commits of main that old lacks"):
        world.call("open_pull", id=1, base="old")

    requests = len(world.model.requests)
    world.call("open_pull", id=1, title="My title", description="My *words*.", base="develop", draft=True)
    ticket, [pull] = world.settled(1), world.github.pulls
    assert (pull["title"], pull["base"], pull["draft"], ticket["proof"]) == (
        "My title",
        "develop",
        True,
        "proven",
    )
    assert (pull["body"].startswith("My *words*."), "NEXT" in pull["body"]) == (True, False)
    assert ("NEXT" in world.pushed_files(ticket), len(world.model.requests)) == (True, requests)

    world.run(title="From old", base="old")
    assert world.call("open_pull", id=2)["review"]["state"] == "open"
    assert (world.github.pulls[1]["base"], "NEWS" in world.pushed_files(world.show(2))) == ("old", False)


def test_trouble_with_github_shows_on_the_card_and_a_spent_limit_is_respected(world):
    world.project()
    world.run()
    world.github.hides_checks = True
    world.github.talk().inline("Still seen.")
    review = world.looked_at()["review"]
    assert ("CI may not show" in review["problem"], review["waiting"]) == (True, 1)

    world.github.failures["POST graphql"] = [502] * 9
    with pytest.raises(FelixError, match="GitHub answered 502"):
        world.call("move_ticket", id=1, column="in_review")
    assert world.show(1)["column"] == "dev_complete"
    world.github.failures["POST graphql"] = [(429, {"Retry-After": "600"})]
    assert "rate limit" in world.looked_at()["review"]["problem"]
    requests = len(world.github.requests)
    world.looked_at()
    assert len(world.github.requests) == requests


def test_fifty_open_pull_requests_use_under_a_tenth_of_the_hourly_limit(quiet_world):
    github, checkout = quiet_world.github, quiet_world.checkout()
    git(checkout, "commit", "-q", "--allow-empty", "-m", "More")
    github.host(SLUG, checkout)
    github.git(SLUG, "branch", "old", "main~")
    for number in range(50):
        github.git(SLUG, "branch", f"felix/{number}", "main")
        body = {"base": "old", "head": f"felix/{number}", "title": "A", "body": ""}
        assert github.post_pulls(github.tokens[TOKEN], SLUG, body)[0] == 201

    found = survey([Pull(TOKEN, SLUG, number) for number in range(1, 51)])
    assert ({each.state for each in found.found.values()}, github.requests) == ({"open"}, ["POST graphql"])
    assert found.points == github.points
    looks_an_hour = 3600 / (Settings().watch_seconds * found.points)
    assert looks_an_hour * github.points < 5000 / 10
    assert (
        "Could not resolve" in survey([gone := Pull(TOKEN, "acme/gone", 1), Pull(TOKEN, SLUG, 1)]).found[gone]
    )
