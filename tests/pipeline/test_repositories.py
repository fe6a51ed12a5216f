"""Repositories as they really are."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from felix.demo.script import proving, shell, tool, write
from tests.standins.github import TOKEN, Token
from tests.support.stories import BUGGY, CALC, FIX, FIXED, IDLE, NAMED, NEW_TEST, PYTEST, put, story, turn
from tests.support.world import SLUG, commit, git

UNITTEST = (
    "import unittest\nfrom calc import {0}\n\nclass Test(unittest.TestCase):\n    def test_{0}(self):\n    "
    "    assert {1}\n"
)


def test_unittest_is_detected_and_gives_per_test_results(world):
    files = {"calc.py": BUGGY, "tests/test_old.py": UNITTEST.format("double", "double(2) == 4")}
    assert world.project(files, checks=None)["checks"][0]["command"] == "python -m unittest discover -s tests"
    tests = turn(
        write("tests/test_add.py", UNITTEST.format("add", "add(2, 3) == 5")),
        tests=proving("test_add.Test.test_add"),
    )
    skips = turn(
        put("calc.py", "import unittest\n" + BUGGY.replace("return a - b", "raise unittest.SkipTest()"))
    )
    ticket = world.run(story(write_tests=[tests], implement=[skips, FIX]))
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 2)
    assert "| 1 passed | 2 passed |" in world.github.pulls[0]["body"]


@pytest.mark.parametrize("where", ['"$FELIX_JUNIT"', "build/reports/TEST-all.xml"])
def test_any_runner_that_writes_junit_xml_gives_per_test_results(world, where):
    failing = "def test_old():\n    assert 0\n"
    world.project(
        {**CALC, "tests/test_old.py": failing, "check": f"#!/bin/sh\n{PYTEST} --junitxml={where}\n"},
        test="./check",
    )
    ticket = world.run()
    assert ticket["proof"] == "proven"
    assert "without this change: `tests.test_old::test_old`" in world.github.pulls[0]["body"]
    assert not any(path.endswith(".xml") for path in world.pushed_files(ticket))


def test_in_a_monorepo_only_the_touched_checks_run_and_lint_counts(world):
    checks = [
        {"command": PYTEST, "dir": "api"},
        {"command": "! grep -n TODO calc.py", "dir": "api", "role": "lint"},
        {"command": "echo web checked", "dir": "web"},
    ]
    world.project(
        {**{f"api/{name}": text for name, text in CALC.items()}, "web/index.html": ""}, checks=checks
    )
    tests = turn(write("api/tests/test_add.py", NEW_TEST), tests=proving(NAMED))
    untidy, tidy = (turn(put("api/calc.py", text)) for text in (f"{FIXED}# TODO\n", FIXED))
    ticket = world.run(story(write_tests=[tests], implement=[untidy, tidy]))
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 2)
    assert "7:# TODO" in world.prompts("implement")[1]
    assert world.log(1, "output").count("web checked") == 1  # Only before the change.


def test_a_linter_that_fails_already_counts_only_its_new_complaints(world):
    checks = [{"command": PYTEST}, {"command": "! grep -Hn TODO *.py", "role": "lint"}]
    world.project({**CALC, "calc.py": f"{BUGGY}# TODO old\n"}, checks=checks)
    worse, same = (turn(put("calc.py", f"{top}\n{FIXED}# TODO old\n")) for top in ("# TODO new", ""))
    assert world.run(story(implement=[worse, same]))["cycle"] == 2
    assert "TODO new" in world.prompts("implement")[1]
    assert "TODO old" not in world.prompts("implement")[1]


def test_a_docs_only_change_goes_through_as_not_proven(world):
    world.project()
    untestable = turn(tests=[{"criterion": 1, "untestable": "It is prose."}])
    ticket = world.run(story(write_tests=[untestable], implement=[turn(put("README.md", "# calc\n"))]))
    assert (ticket["column"], ticket["proof"]) == ("dev_complete", "unproven")


@pytest.mark.slow
def test_a_feature_is_removed_with_its_tests(world):
    world.project({**CALC, "tests/test_other.py": "def test_other():\n    pass\n"})
    gone = "import calc\n\ndef test_add():\n    assert not hasattr(calc, 'double')\n"
    retired = [{"test": "tests/test_calc.py", "reason": "double is gone"}]
    tests = turn(
        put("tests/test_add.py", gone), shell("rm tests/test_calc.py"), tests=proving(NAMED), retired=retired
    )
    ticket = world.run(story(write_tests=[tests], implement=[turn(put("calc.py", "def add(a, b): ...\n"))]))
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 1)


@pytest.mark.parametrize("source", ["shop/spec/calc.py", "shop/ab_test.py"])
def test_source_that_is_named_like_a_test_can_be_the_fix(world, source):
    module = source.removesuffix(".py").replace("/", ".")
    world.project({**CALC, "calc.py": f"from {module} import *\n", source: BUGGY})
    assert world.run(story(implement=[turn(put(source, FIXED))]))["proof"] == "proven"


def test_a_failure_is_not_hidden_by_a_pipe(world):
    world.project({**CALC, "check.sh": f"{PYTEST}\n"}, test="sh check.sh 2>&1 | tail -5")
    assert world.run()["proof"] == "by_status"


@pytest.mark.slow
def test_a_slow_suite_runs_whole_only_once_the_named_tests_pass(world, monkeypatch):
    monkeypatch.setattr("felix.pipeline.baselines.QUICK_SUITE_SECONDS", 0)
    world.project()
    assert world.run(story(implement=[IDLE, FIX]))["proof"] == "proven"
    assert world.log(1, "check").splitlines()[1:5] == [
        "New tests on the old code: 1 failed",
        "Named tests on the new code: 1 failed",
        "Named tests on the new code: 1 passed",
        "On the new code: 2 passed",
    ]


def test_a_changed_manifest_reruns_setup_and_so_does_the_agents_tool(world):
    world.project(
        {**CALC, "requirements.txt": ""}, setup="mkdir -p vendor && echo installing $(cat requirements.txt)"
    )
    first = turn(
        put("requirements.txt", "one\n"),
        tool("mcp__felix__setup"),
        put("requirements.txt", "two\n"),
        put("calc.py", FIXED),
    )
    assert world.run(story(implement=[first]))["proof"] == "proven"
    assert [line for line in world.log(1, "output").splitlines() if "installing" in line] == [
        "installing",
        "installing one",
        "installing two",
    ]


def test_a_second_worktree_finds_the_first_ones_package_cache(world):
    world.project(setup='mkdir -p "$UV_CACHE_DIR" && ls "$UV_CACHE_DIR" && touch "$UV_CACHE_DIR/a-wheel"')
    tickets = [
        world.run(story(explore=[turn(blocked="Enough.")]), title=title)["id"] for title in ("One", "Two")
    ]
    assert ["a-wheel" in world.log(ticket, "output") for ticket in tickets] == [False, True]


@pytest.mark.slow
def test_nothing_that_setup_or_the_checks_leave_reaches_a_commit(world):
    setup = (
        'mkdir -p "$HOME/env" generated && ln -s "$HOME/env" .venv && echo x > generated/a && echo '
        "stale >> lock.txt"
    )
    test = (
        "echo x > coverage.xml; mkdir -p htmlcov; date > htmlcov/$RANDOM; date > "
        f"run-$$-$RANDOM.log; {PYTEST}"
    )
    world.project({**CALC, ".gitignore": ".venv/\n", "lock.txt": "locked\n"}, test=test, setup=setup)
    own_run = turn(put("calc.py", FIXED), shell(f"echo x > coverage.xml; {PYTEST}"))
    for title in ("First", "With the baseline known"):
        ticket = world.run(story(implement=[own_run]), title=title)
        assert world.github.git(SLUG, "diff", "--name-only", "main", ticket["branch"]).split() == [
            "calc.py",
            "tests/test_add.py",
        ]


@pytest.mark.slow
def test_it_commits_with_no_identity_and_with_signing_on(world):
    (world.user_home / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[gpg]\nprogram = /bin/false\n[user]\nuseConfigOnly = true\n"
    )
    world.project({**CALC, ".hooks/pre-commit": "#!/bin/sh\n"}, setup="git config core.hooksPath .hooks")
    assert world.github.git(SLUG, "log", "-1", "--format=%an", world.run()["branch"]) == "Felix"


@pytest.mark.slow
def test_awkward_titles_get_distinct_branches_and_stay_as_they_are(world):
    world.project()
    git(world.github.path(SLUG), "branch", "felix/1-ticket", "main")
    titles = ["🔥🔥", "Исправить вход", "x" * 300]
    tickets = [
        world.settled(each) for each in [world.start(story(review=[IDLE]), title=title) for title in titles]
    ]
    assert [ticket["title"] for ticket in tickets] == titles
    assert [ticket["branch"] for ticket in tickets] == [
        "felix/1-ticket-2",
        "felix/2-ispravit-vkhod",
        f"felix/3-{'x' * 40}",
    ]
    assert all(ticket["pr_url"] for ticket in tickets)


@pytest.mark.slow
def test_submodules_are_there_to_use_and_cannot_be_changed(world):
    library = world.github.host("acme/library", world.checkout({"two.py": "TWO = 2\n"}, "library"))
    checkout = world.checkout({**CALC, "calc.py": "from library.two import TWO\n" + BUGGY})
    git(checkout, "submodule", "add", "-q", f"{library}.git", "library")
    commit(checkout, {})
    world.call(
        "add_project", name="calc", source=world.github.host(SLUG, checkout), checks=[{"command": PYTEST}]
    )
    fix = turn(
        put("library/two.py", "TWO = 3\n"),
        write("library/new.py", ""),
        put("calc.py", "from library.two import TWO\n" + FIXED),
    )
    ticket = world.run(story(implement=[fix]))
    assert ticket["proof"] == "proven", ticket["blocked_reason"]
    assert sorted(path.name for path in Path(ticket["worktree"], "library").glob("*.py")) == ["two.py"]
    assert Path(ticket["worktree"], "library/two.py").read_text() == "TWO = 2\n"
    assert world.github.git(SLUG, "diff", "--name-only", "main", ticket["branch"]).split() == [
        "calc.py",
        "tests/test_add.py",
    ]


def test_a_submodule_that_cannot_be_fetched_is_named_before_any_spend(world):
    checkout = world.checkout()
    git(checkout, "submodule", "add", "-q", world.github.host("acme/library", checkout) + ".git", "library")
    commit(checkout, {})
    shutil.rmtree(world.github.path("acme/library"))
    world.call(
        "add_project", name="calc", source=world.github.host(SLUG, checkout), checks=[{"command": PYTEST}]
    )
    assert "Could not fetch the submodules" in world.run()["blocked_reason"]
    assert world.model.requests == []


def test_lfs_without_git_lfs_is_named_before_any_spend(world):
    world.project({**CALC, ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})
    programs = world.root / "programs"
    programs.mkdir()
    for name in ("git", "bwrap"):
        (programs / name).symlink_to(shutil.which(name) or "/bin/sh")
    os.environ["PATH"] = f"{programs}:{Path(sys.executable).parent}"
    assert "git-lfs is not installed" in world.run()["blocked_reason"]
    assert world.model.requests == []


def test_a_user_who_can_push_only_to_a_fork_gets_a_pull_request_upstream(world):
    world.github.tokens[TOKEN] = Token(only_to="octo/")
    world.github.host("octo/calc", world.checkout(name="fork"))
    world.github.forks["octo/calc"] = SLUG
    url = world.github.host(SLUG, world.github.path("octo/calc"))
    world.call("add_project", name="calc", source=url, checks=[{"command": PYTEST}])
    ticket = world.run()
    assert (ticket["pr_url"], world.github.pulls[0]["head"]) == (f"{url}/pull/1", "octo:felix/1-fix-add")
    assert (world.branches(), world.github.git("octo/calc", "show", f"{ticket['branch']}:calc.py")) == (
        ["main"],
        FIXED.strip(),
    )


@pytest.mark.slow
def test_a_trial_names_what_is_missing_and_leaves_nothing_behind(quiet_world):
    world = quiet_world
    del os.environ["ANTHROPIC_API_KEY"]
    added = world.cli("project", "add", "calc", world.checkout(), "--test", "tox -e py")
    assert "Tickets would block" in added.stdout
    assert "tox: command not found" in added.stdout
    assert world.cli("project", "try", "calc").returncode == 1
    world.cli("project", "edit", "calc", "--check", f'{{"command": "{PYTEST}", "timeout": 60}}')
    assert world.cli_json("project", "try", "calc") == {
        "problem": None,
        "checks": [{"label": PYTEST, "summary": "1 passed", "ok": True, "hint": None}],
    }
    assert list(world.home.workspace.glob("calc/worktrees/*")) == []


@pytest.mark.slow
def test_a_name_that_could_not_be_checked_at_red_can_be_corrected(world):
    world.project()
    tests = turn(
        put("tests/test_add.py", f"import new\n{NEW_TEST}"), tests=proving("tests/test_add.py::test_ad")
    )
    fix = turn(put("calc.py", FIXED), put("new.py", ""))
    ticket = world.run(story(write_tests=[tests], implement=[fix, turn(tests=proving(NAMED))]))
    assert "under another name" in world.prompts("implement")[1]
    assert (ticket["proof"], ticket["evidence"]["rows"][0]["test"]) == ("proven", NAMED)
