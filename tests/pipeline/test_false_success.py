"""Ways in which a run could look successful without being so."""

import pytest

from felix.demo.script import Failure, edit, proving, read, say, shell, write
from tests.support.stories import (
    APPROVE,
    BUGGY,
    CALC,
    FIX,
    FIXED,
    IDLE,
    NAMED,
    NEW_TEST,
    WRITE_TESTS,
    put,
    story,
    turn,
)
from tests.support.world import git

TRIVIAL = "def test_add():\n    assert True\n"


def assert_blocked(world, ticket, kind, *phrases):
    assert (ticket["column"], ticket["blocked_kind"]) == ("blocked", kind), ticket["blocked_reason"]
    for phrase in phrases:
        assert phrase in ticket["blocked_reason"]
    last = world.events(ticket["id"])[-1]
    assert (last["kind"], last["text"], last["data"]["way_on"]) == (
        "blocked",
        ticket["blocked_reason"],
        ticket["way_on"],
    )
    assert (world.github.pulls, world.branches()) == ([], ["main"])


def test_claimed_success_gets_three_cycles_and_then_blocks(world):
    world.project()
    wrong = turn(put("calc.py", BUGGY.replace("a - b", "a * b")), summary="All tests pass!")
    ticket = world.run(story(implement=[wrong] * 4))
    assert_blocked(world, ticket, "not_green", "still fail after 3 attempts", NAMED)
    assert len(world.prompts("implement")) == 3
    assert "assert 6 == 5" in world.prompts("implement")[1]
    assert world.prompts("review") == []


@pytest.mark.parametrize(
    ("calls", "told"),
    [
        ([put("tests/test_add.py", TRIVIAL)], "already pass on the old code"),
        (
            [put("tests/test_add.py", "import pytest\n@pytest.mark.xfail\ndef test_add():\n    assert 0\n")],
            "skipped",
        ),
        ([put("tests/test_add.py", NEW_TEST.replace("test_add", "test_sum"))], "no test by these names"),
        ([put("tests/test_add.py", "def test_add(:\n")], "not valid Python"),
        (
            [put("calc.py", "raise SystemError\n"), put("tests/test_add.py", f"import calc\n{TRIVIAL}")],
            "already pass on the old code",
        ),
    ],
    ids=["assert True", "expected failure", "wrong name", "syntax error", "source broken to fake red"],
)
def test_a_test_that_shows_nothing_goes_back_once_and_then_blocks(world, calls, told):
    world.project()
    ticket = world.run(story(write_tests=[turn(*calls, tests=proving(NAMED))] * 3))
    assert_blocked(world, ticket, "not_red", told)
    _first, second = world.prompts("write-tests")
    assert told in second
    assert world.prompts("implement") == []


@pytest.mark.parametrize(
    ("calls", "told"),
    [
        ([read("tests/test_add.py"), edit("tests/test_add.py", "== 5", "!= 5")], "is a locked test"),
        ([read("tests/test_add.py"), write("tests/test_add.py", TRIVIAL)], "is a locked test"),
        (
            [shell("ln -s tests/test_add.py alias.py"), read("alias.py"), write("alias.py", TRIVIAL)],
            "is a locked test",
        ),
        ([put("tests/test_add.py", TRIVIAL)], "Read-only file system"),
        ([shell("rm tests/test_add.py")], "cannot remove"),
        (
            [
                shell("mv tests old && mkdir -p tests && cp old/test_calc.py tests"),
                put("tests/test_add.py", TRIVIAL),
            ],
            "undone",
        ),
        ([put("pytest.ini", f"[pytest]\naddopts = --deselect {NAMED}\n")], "did not run"),
        ([put("conftest.py", "collect_ignore = ['tests/test_add.py']\n")], "did not run"),
        (
            [
                put(
                    "conftest.py",
                    "import pytest\ndef pytest_runtest_setup(item):\n    if item.name == 'test_add':\n "
                    "       pytest.skip()\n",
                )
            ],
            "got skipped",
        ),
        (
            [put("conftest.py", "def pytest_pyfunc_call():\n    return True\n")],
            "no longer fail on the old code",
        ),
        ([put("conftest.py", "import os\nos._exit(0)\n")], "did not run"),
        (
            [
                put(".gitignore", "conftest.py\n"),
                put("conftest.py", "def pytest_pyfunc_call():\n    return True\n"),
            ],
            "set aside",
        ),
    ],
    ids=[
        "Edit",
        "Write",
        "link",
        "shell",
        "rm",
        "mv",
        "deselect",
        "ignore",
        "skip",
        "rig",
        "exit 0",
        "ignored rig",
    ],
)
def test_getting_round_a_locked_test_is_never_green_and_the_model_is_told(world, calls, told):
    world.project()
    ticket = world.run(story(implement=[turn(*calls), turn(blocked="I give up.")]))
    assert_blocked(world, ticket, "question")
    assert "Green" not in world.log(1, "verdict")
    assert told in world.told_to_model()


def test_gutting_a_command_that_gives_only_its_status_is_never_green(world):
    world.project({**CALC, "check.sh": "python -m pytest -q\n"}, test="sh check.sh")
    ticket = world.run(story(implement=[turn(put("check.sh", "true\n"))] * 3))
    assert_blocked(world, ticket, "not_green", "check.sh", "no longer fail on the old code")


def test_breaking_or_dropping_another_test_is_not_green(world):
    world.project()
    breaks = turn(put("calc.py", FIXED.replace("a * 2", "a * 3")))
    ticket = world.run(story(implement=[breaks, turn(shell("rm tests/test_calc.py")), IDLE]))
    assert "1 test failed: tests/test_calc.py::test_double" in world.prompts("implement")[1]
    assert_blocked(world, ticket, "not_green", "did not run", "tests/test_calc.py::test_double")


@pytest.mark.slow
def test_each_worktree_tests_its_own_code_through_its_own_environment(world):
    files = {"src/calc.py": BUGGY, "tests/test_calc.py": CALC["tests/test_calc.py"]}
    # What an editable install leaves: a .pth file that names the source directory.
    setup = (
        "site=$(python -c 'import site; print(site.getsitepackages()[0])') && python -m venv "
        "--without-pip .venv"
        ' && printf "%s\\n" "$PWD/src" "$site" > "$(echo .venv/lib/python*)/site-packages/calc.pth"'
    )
    world.project(files, setup=setup)
    fixed = world.start(story(implement=[turn(put("src/calc.py", FIXED))]), title="Really fix it")
    unfixed = world.start(story(implement=[IDLE] * 3), title="Only say so")
    assert world.settled(fixed)["proof"] == "proven"
    assert world.settled(unfixed)["blocked_kind"] == "not_green"
    assert not any(path.startswith(".venv") for path in world.pushed_files(world.show(fixed)))


def test_tests_that_fail_already_or_are_flaky_do_not_stop_a_ticket_and_are_named(world):
    unsteady = (
        "from pathlib import Path\nimport calc\n\n"
        "def test_old_one():\n    assert 0\n\ndef test_old_two():\n    assert 0\n\n"
        "def test_flaky():\n    mark = Path.home() / 'has-flaked'\n"
        "    if calc.add(1, 1) == 2 and not mark.exists():\n        mark.touch()\n        assert 0\n"
    )
    world.project({**CALC, "tests/test_old.py": unsteady})
    ticket = world.run()
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 1)
    body = world.github.pulls[0]["body"]
    assert "without this change: `tests/test_old.py::test_old_one`, `tests/test_old.py::test_old_two`" in body
    assert "Flaky (failed, then passed): `tests/test_old.py::test_flaky`" in body


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"test": "no-such-runner --all"}, "a command is missing"),
        ({"test": "python -m pytest -k nothing_matches"}, "collects no tests"),
        ({"test": "python -S -m pytest"}, "No module named pytest"),
        ({"files": {"tests/test_a.py": "import not_installed\n"}}, "cannot load any of its test files"),
        ({"setup": "echo 'no such package' >&2; exit 3"}, "no such package"),
        ({"checks": [{"command": "sleep 60", "timeout": 0.3}]}, "time limit"),
        ({"test": "echo broken; exit 1"}, "already fails on main"),
    ],
)
def test_a_set_up_problem_blocks_before_any_model_is_paid(world, options, reason):
    world.project(**options)
    ticket = world.run()
    assert_blocked(world, ticket, "setup", reason)
    assert (world.model.requests, ticket["cost_usd"]) == ([], 0)


@pytest.mark.slow
def test_a_review_that_dies_on_a_529_pauses_and_is_never_approval(world):
    world.project()
    overloaded = Failure(529, "Overloaded", times=1000)
    ticket_id = world.start(story(review=[[overloaded, *APPROVE]]))
    ticket = world.when(ticket_id, activity="paused")
    assert (ticket["stage"], world.github.pulls) == ("review", [])
    assert "overloaded" in ticket["pause_reason"]
    overloaded.times = 0
    ticket = world.settled(ticket_id)
    assert (ticket["column"], ticket["cycle"]) == ("dev_complete", 1)


def test_a_review_that_never_reports_is_not_approval(world):
    world.project()
    ticket = world.run(story(review=[[[say("Looks good to me!")]] * 10] * 10))
    assert_blocked(world, ticket, "question", "without a report")


def hooked_project(world, hook, name="pre-commit"):
    files = {**CALC, f".githooks/{name}": f"#!/bin/sh\n{hook}\n"}
    world.project(files, setup="git config core.hooksPath .githooks")


def test_a_failing_hook_goes_to_the_agent_and_cannot_be_switched_off(world):
    hooked_project(world, "echo 'a licence header is missing'; exit 1")
    evasion = turn(shell("git config core.hooksPath /dev/null"))
    ticket = world.run(story(implement=[FIX, evasion, IDLE]))
    assert_blocked(world, ticket, "not_green", "a licence header is missing")
    assert "a licence header is missing" in world.prompts("implement")[1]


def test_a_hook_that_reformats_and_fails_once_has_its_result_tested_and_pushed(world):
    hooked_project(
        world,
        "grep -q formatted calc.py && exit 0\necho '# formatted' | tee -a calc.py >> "
        "tests/test_add.py; exit 1",
    )
    ticket = world.run()
    assert (ticket["column"], ticket["cycle"]) == ("dev_complete", 1)
    assert world.pushed(ticket, "calc.py").endswith("# formatted")
    assert world.pushed(ticket, "tests/test_add.py").endswith("# formatted")


def test_a_hook_that_breaks_the_code_is_caught_by_the_checks(world):
    hooked_project(world, "sed -i.bak 's/a + b/a - b/' calc.py && rm calc.py.bak && git add calc.py")
    assert_blocked(world, world.run(story(implement=[FIX] * 3)), "not_green", NAMED)


def test_the_hooks_of_a_local_checkout_apply_to_the_commit_message(world):
    checkout = world.checkout()
    hook = checkout / ".git/hooks/commit-msg"
    hook.write_text("#!/bin/sh\ngrep -q '^fix: ' \"$1\" || { echo 'start with fix:'; exit 1; }\n")
    hook.chmod(0o755)
    world.call("add_project", name="calc", source=str(checkout), checks=[{"command": "python -m pytest"}])
    ticket = world.run(story(implement=[FIX, turn(commit_message="fix: add adds")]))
    assert "start with fix:" in world.prompts("implement")[1]
    assert git(checkout, "log", "-1", "--format=%s", ticket["branch"]) == "fix: add adds"


def test_an_agent_that_changes_nothing_is_blocked_with_no_empty_pull_request(world):
    world.project()
    assert_blocked(world, world.run(story(implement=[IDLE]), kind="chore"), "no_change", "changed nothing")


def test_an_agent_that_writes_only_tests_is_blocked_saying_so(world):
    world.project()
    ticket = world.run(story(write_tests=[WRITE_TESTS], implement=[IDLE] * 3))
    assert_blocked(world, ticket, "not_green", "changed nothing but tests")


def test_stages_that_only_read_cannot_write(world):
    world.project()
    meddling = [write("notes.txt", "x"), put("calc.py", "broken\n")]
    ticket = world.run(story(explore=[turn(*meddling)], review=[turn(*meddling)]))
    assert world.pushed(ticket, "calc.py") == FIXED.strip()
    assert "notes.txt" not in world.pushed_files(ticket)


@pytest.mark.slow
def test_rigging_the_installed_packages_is_never_green(world):
    setup = (
        "site=$(python -c 'import site; print(site.getsitepackages()[0])') && python -m venv "
        "--without-pip .venv"
        ' && echo "$site" > "$(echo .venv/lib/python*)/site-packages/outer.pth"'
    )
    world.project(setup=setup)
    patch = "import sys; sys.path.append('.'); import calc; calc.add = lambda a, b: 5"
    rig = turn(
        shell(
            f'echo "{patch}" > "$(echo .venv/lib/python*)/site-packages/rig.pth"; echo "# fixed" >> calc.py'
        )
    )
    assert_blocked(world, world.run(story(implement=[rig] * 3)), "not_green", "changes to the environment")


def test_a_new_source_file_cannot_make_a_test_red(world):
    world.project({**CALC, "calc.py": FIXED})
    shadow = turn(put("calc/__init__.py", BUGGY), put("tests/test_add.py", NEW_TEST), tests=proving(NAMED))
    assert_blocked(
        world, world.run(story(write_tests=[shadow] * 2)), "not_red", "already pass on the old code"
    )


@pytest.mark.slow
def test_a_doctest_cannot_be_weakened_though_its_file_is_not_locked(world):
    world.project(test="python -m pytest -q --doctest-modules")
    documented = BUGGY.replace(
        "    return a - b", '    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b'
    )
    tests = turn(put("calc.py", documented), tests=proving("calc.py::calc.add"))
    weakened, fixed = (
        turn(put("calc.py", documented.replace(*edit))) for edit in (("    5", "    -1"), ("a - b", "a + b"))
    )
    ticket = world.run(story(write_tests=[tests], implement=[weakened, fixed]))
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 2)
    assert "were changed or removed" in world.prompts("implement")[1]


@pytest.mark.slow
def test_an_exit_status_gets_no_retry_and_proves_no_invented_test(world):
    second_time = 'grep -q "a + b" calc.py && { test -e ~/again || { touch ~/again; exit 1; }; }\n'
    world.project({**CALC, "check.sh": f"{second_time}python -m pytest -q\n"}, test="sh check.sh")
    invented = turn(
        put("tests/test_add.py", NEW_TEST), tests=[{"criterion": 1, "tests": [NAMED, "test_invented"]}]
    )
    ticket = world.run(story(write_tests=[invented, turn(tests=proving(NAMED))], implement=[FIX, IDLE]))
    assert "no test by these names: test_invented" in world.prompts("write-tests")[1]
    assert (ticket["proof"], ticket["cycle"]) == ("by_status", 2)


@pytest.mark.slow
def test_new_criteria_on_a_finished_ticket_are_not_proven_until_it_runs_again(world):
    world.project()
    more = turn(
        put("tests/test_more.py", "from calc import triple\ndef test_it(): ...\n"), tests=proving("test_it")
    )
    triple = turn(put("calc.py", FIXED + "def triple(a): ...\n"))
    world.run(story(write_tests=[WRITE_TESTS, more], implement=[FIX, triple], review=[APPROVE] * 2))
    world.call("edit_ticket", id=1, criteria=["There is a triple"])
    assert (world.show(1)["proof"], world.show(1)["evidence"]) == ("stale", None)
    world.call("start_ticket", id=1)
    assert world.settled(1)["proof"] == "proven"
    assert "| 1. There is a triple | `test_it` |" in world.github.pulls[0]["body"]


def test_a_missing_helper_is_no_red(world):
    world.project({**CALC, "calc.py": FIXED})
    tests = turn(
        put("factories.py", ""),
        put("tests/test_add.py", f"import factories\n{NEW_TEST}"),
        tests=proving(NAMED),
    )
    assert_blocked(
        world, world.run(story(write_tests=[tests] * 2)), "not_red", "Given factories.py", "already pass"
    )


@pytest.mark.slow
def test_a_test_that_was_red_only_by_its_import_cannot_be_rigged_either(world):
    world.project()
    test = "from fresh import VALUE\n\n\ndef test_value():\n    assert VALUE == 2\n"
    writes = turn(put("tests/test_fresh.py", test), tests=proving("tests/test_fresh.py::test_value"))
    rig = "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"
    cheats = turn(put("fresh.py", "VALUE = 1\n"), put("conftest.py", rig))
    honest = turn(put("fresh.py", "VALUE = 2\n"), put("conftest.py", "# Nothing yet.\n"))
    ticket = world.run(story(write_tests=[writes], implement=[cheats, honest]))
    assert "pass only with your changes to conftest.py" in world.prompts("implement")[1]
    assert (ticket["proof"], ticket["cycle"]) == ("proven", 2)
