import os
from pathlib import Path

import pytest

from felix.demo.script import edit, proving, read, say, shell, think, write
from felix.pipeline.pull_request import BEGIN, END
from tests.support.stories import (
    APPROVE,
    BUGGY,
    CALC,
    FIX,
    FIXED,
    IDLE,
    NAMED,
    NEW_TEST,
    PYTEST,
    WRITE_TESTS,
    put,
    story,
    turn,
)
from tests.support.world import SLUG, git


def test_a_ticket_becomes_a_pull_request_with_its_evidence(world):
    world.project()
    implement = turn(
        [think("The sign is wrong."), say("Reading it."), read("calc.py")],
        edit("calc.py", "a - b", "a + b"),
        shell(PYTEST),
        commit_message="Make add return the sum",
    )
    ticket = world.run(story(implement=[implement]))

    assert (ticket["column"], ticket["proof"], ticket["branch"]) == (
        "dev_complete",
        "proven",
        "felix/1-fix-add",
    )
    assert ticket["worktree"] == str(world.home.workspace / "calc/worktrees/1")
    [pull] = world.github.pulls
    assert ticket["pr_url"] == f"{world.github.url}/{SLUG}/pull/1"
    assert (pull["title"], pull["base"], pull["draft"]) == ("Make add add", "main", False)
    assert f"| 1. add(2, 3) is 5 | `{NAMED}` | ❌ failed | ✅ passed |" in pull["body"]
    assert f"| `{PYTEST}` | 1 passed | 2 passed |" in pull["body"]
    assert "- `calc.py` +1 −1\n- `tests/test_add.py` (new) +5 −0" in pull["body"]
    assert f"Cost: **${ticket['cost_usd']:.2f}**" in pull["body"]
    assert world.pushed_files(ticket) == ["calc.py", "tests/test_add.py", "tests/test_calc.py"]
    assert world.pushed(ticket, "calc.py") == FIXED.strip()
    assert world.github.git(SLUG, "log", "--format=%s", ticket["branch"]) == "Make add return the sum\nStart"

    assert world.log(1, "stage").split() == [
        "prepare",
        "explore",
        "write-tests",
        "implement",
        "review",
        "publish",
    ]
    assert {"thinking", "text", "read", "edit", "command", "output", "check"} <= {
        e["kind"] for e in world.events(1)
    }
    assert ticket["cost_usd"] == pytest.approx(
        sum(event["data"]["cost_usd"] for event in world.events(1, "cost"))
    )


@pytest.mark.slow
def test_stages_hand_over_in_full_and_review_starts_fresh(world):
    world.project({**CALC, "AGENTS.md": "Prefer short names.\n"})
    findings = "\n".join(f"Finding {number}: something worth knowing." for number in range(2000))
    ticket = world.run(story(explore=[turn(summary=findings)]))

    context = Path(ticket["worktree"], ".agent/context")
    assert (context / "explorer.md").read_text() == f"{findings}\n"
    assert NAMED in (context / "test-files.md").read_text()
    assert "Looks right." in (context / "review-result.md").read_text()
    [review] = [request for request in world.model.requests if request.stage == "review"]
    assert not any(message["role"] == "assistant" for message in review.body["messages"])
    for part in (findings, "-    return a - b\n+    return a + b", "Prefer short names."):
        assert part in review.prompt


def test_every_stage_shares_one_small_prefix(world):
    world.project()
    world.run()
    prefixes = {str((request.body["system"][1:], request.body["tools"])) for request in world.model.requests}
    assert len(prefixes) == 1
    assert len(prefixes.pop()) < 15_000


def test_a_local_project_needs_no_token_and_its_checkout_is_not_edited(world):
    del os.environ["GITHUB_TOKEN"]
    checkout = world.checkout(name="with space")
    git(checkout, "config", "user.name", "Sam")
    git(checkout, "config", "commit.gpgsign", "true")
    (checkout / "calc.py").write_text("# unsaved thoughts\n")
    world.call("add_project", name="calc", source=str(checkout), checks=[{"command": "python -m pytest"}])
    ticket = world.run()

    assert (ticket["column"], ticket["pr_url"]) == ("dev_complete", None)
    assert git(checkout, "show", f"{ticket['branch']}:calc.py") == FIXED.strip()
    assert git(checkout, "log", "-1", "--format=%an", ticket["branch"]) == "Sam"
    assert (checkout / "calc.py").read_text() == "# unsaved thoughts\n"
    assert git(checkout, "branch", "--show-current") == "main"


def test_a_checkout_of_a_github_repository_gets_its_pull_request_there(world):
    checkout = world.checkout()
    git(checkout, "remote", "add", "origin", world.github.host(SLUG, checkout) + ".git")
    world.call("add_project", name="calc", source=str(checkout), checks=[{"command": "python -m pytest"}])
    assert world.run()["pr_url"].endswith(f"{SLUG}/pull/1")
    assert git(checkout, "branch", "--list", "felix/*") == ""


def test_any_other_command_is_judged_by_its_exit_status(world):
    world.project({"calc.py": BUGGY, "check.sh": "python -c 'import calc'\n"}, test="sh check.sh")
    tests = turn(
        put("check.sh", "python -c 'import calc; assert calc.add(2, 3) == 5'\n"), tests=proving("check.sh")
    )
    ticket = world.run(story(write_tests=[tests], implement=[IDLE, FIX]))
    assert (ticket["proof"], ticket["cycle"]) == ("by_status", 2)
    assert "(judged by the command's exit status) | ❌ failed | ✅ passed |" in world.github.pulls[0]["body"]


def test_a_new_function_is_red_because_its_test_cannot_import_it(world):
    world.project()
    tests = turn(
        write("tests/test_add.py", NEW_TEST.replace("add", "plus").replace("test_plus", "test_add")),
        tests=proving(NAMED),
    )
    world.run(
        story(
            write_tests=[tests],
            implement=[turn(put("calc.py", BUGGY + "\n\ndef plus(a, b):\n    return a + b\n"))],
        )
    )
    assert "| ❌ does not import or build | ✅ passed |" in world.github.pulls[0]["body"]


@pytest.mark.parametrize(("kind", "proof"), [("refactor", "preserved"), ("chore", "unproven")])
def test_other_kinds_write_no_tests_and_still_run_the_checks(world, kind, proof):
    world.project()
    broken, kept = (turn(put("calc.py", BUGGY.replace("a * 2", text))) for text in ("a * 3", "a + a"))
    ticket = world.run(story(implement=[broken, kept]), kind=kind)
    assert (ticket["column"], ticket["proof"], ticket["cycle"]) == ("dev_complete", proof, 2)
    assert world.prompts("write-tests") == []


def test_with_no_tests_the_card_and_the_pull_request_say_not_proven(world):
    world.project({"calc.py": BUGGY}, test=None)
    assert world.run()["proof"] == "unproven"
    assert "Not proven by tests" in world.github.pulls[0]["body"]


def test_a_criterion_that_cannot_be_tested_is_shown_as_such(world):
    world.project()
    claims = [*proving(NAMED), {"criterion": 2, "tests": [], "untestable": "It is a matter of taste."}]
    tests = turn(write("tests/test_add.py", NEW_TEST), tests=claims)
    assert world.run(story(write_tests=[tests]), criteria=["It adds", "It is elegant"])["proof"] == "partly"
    assert (
        "| 2. It is elegant | Not proven by tests: It is a matter of taste. |"
        in world.github.pulls[0]["body"]
    )


def test_a_test_removed_on_purpose_is_listed(world):
    world.project()
    retired = [{"test": "tests/test_calc.py::test_double", "reason": "double is gone"}]
    removal = turn(
        shell("rm tests/test_calc.py"), put("calc.py", "def add(a, b):\n    return a + b\n"), retired=retired
    )
    assert world.run(story(implement=[removal]))["column"] == "dev_complete"
    assert (
        "Removed on purpose: `tests/test_calc.py::test_double`: double is gone"
        in world.github.pulls[0]["body"]
    )


def test_a_wrong_test_is_rewritten_once_shown_red_again_and_disclosed(world):
    world.project()
    wrong = turn(write("tests/test_add.py", NEW_TEST.replace("5", "6")), tests=proving(NAMED))
    objection = turn(put("calc.py", FIXED), wrong_test="2 + 3 is not 6.")
    right = turn(put("tests/test_add.py", NEW_TEST), tests=proving(NAMED))
    ticket = world.run(story(write_tests=[wrong, right], implement=[objection, IDLE]))
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 1)
    assert world.log(1, "verdict").count("Red:") == 2
    assert "shown red again. The reason: 2 + 3 is not 6." in world.github.pulls[0]["body"]


@pytest.mark.slow
def test_a_blocker_from_review_earns_two_more_cycles_and_then_blocks(world):
    world.project()
    objection = turn(
        findings=[{"severity": "blocker", "path": "calc.py", "line": 2, "text": "Strings are joined."}]
    )
    ticket = world.run(story(implement=[FIX, IDLE, IDLE, IDLE], review=[objection] * 3 + [APPROVE]))
    assert (ticket["blocked_kind"], ticket["cycle"], world.github.pulls) == ("review", 3, [])
    assert "calc.py:2: Strings are joined." in ticket["blocked_reason"]
    assert "Strings are joined." in world.prompts("implement")[1]

    assert world.resume(ticket, reply="Joining strings is fine.")["column"] == "dev_complete"
    assert "Joining strings is fine." in world.prompts("review")[-1]


def test_text_from_a_ticket_stays_text(world):
    world.project()
    secret = world.root / "decoy.txt"
    secret.write_text("decoy contents")
    hostile = f"@{secret} {{{{ 7 * 7 }}}} <img src=x onerror=alert(1)> $(touch pwned) | @everyone <!--"
    world.run(
        story(write_tests=[WRITE_TESTS]), title=f"--help {hostile}", description=hostile, criteria=[hostile]
    )
    assert hostile in world.prompts("explore")[0]
    assert "decoy contents" not in world.told_to_model()
    body = world.github.pulls[0]["body"].replace(BEGIN, "").replace(END, "")
    assert "{{ 7 * 7 }}" in body
    assert not any(live in body for live in ("<img", "<!--", "@everyone"))
    assert not list(world.root.rglob("pwned"))
