"""The GitHub Action, each job on a machine that has never seen Felix's data."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from felix import history
from felix.demo.script import Wait
from tests.support.actions import labelled, reviewed, run_job
from tests.support.stories import (
    CALC,
    EXPLORE,
    FIX,
    FIXED,
    IDLE,
    PYTEST,
    commented,
    put,
    revision,
    story,
    turn,
)
from tests.support.world import SLUG, wait_for

CONFIG = f'setup = ""\n[[checks]]\ncommand = "{PYTEST}"\n'


@pytest.fixture
def world(quiet_world):
    quiet_world.url = quiet_world.github.host(
        SLUG, quiet_world.checkout(CALC | {".felix/config.toml": CONFIG})
    )
    quiet_world.model.scripts["Fix add"] = story()
    return quiet_world


def job(world, trigger, **inputs):
    return run_job(world, os.environ, trigger, **inputs)


@pytest.mark.slow
def test_a_label_opens_a_pull_request_a_review_revises_it_and_a_board_gets_the_history(world):
    trigger = labelled(world)
    world.github.issues[7]["body"] = "A stranger's edit, made after the label."
    first = job(world, trigger, settings="--ticket-cap 3", model="m-ci")
    assert first.status == 0, first.log
    [pull] = world.github.pulls
    assert (pull["head"], "Closes #7" in pull["body"]) == ("felix/7-fix-add", True)
    assert "stranger" not in world.told_to_model() and world.model.requests[0].body["model"] == "m-ci"
    assert "**Finished:**" in first.summary and "tests/test_add.py::test_add" in first.summary
    assert first.read("outputs") == f"pull-request={world.github.url}/{SLUG}/pull/1\ncolumn=dev_complete\n"

    jobs = [first]
    for note in ("Once.", "Twice."):
        thread = world.github.talk().inline(f"Add a comment: {note}")["said"][0]["fullDatabaseId"]
        world.script("revise", revision(commented(note), replies={thread: f"Added {note}"}))
        jobs.append(job(world, reviewed(world)))
        assert jobs[-1].status == 0, jobs[-1].log
        assert f"# {note}" in world.github.git(SLUG, "show", f"{pull['head']}:calc.py")
    assert (len(world.github.pulls), len(world.github.talk().replies), len(world.prompts("explore"))) == (
        1,
        2,
        1,
    )
    assert "Once." not in world.prompts("revise")[1].partition("# Your task")[2] and not world.prompts(
        "learn"
    )
    assert "❌ failed | ✅ passed" in pull["body"] and "and 2 revisions" in pull["body"]
    asked = len(world.model.requests)
    assert "nothing to revise" in job(world, reviewed(world)).summary
    assert "holds no checkpoint of it" in job(world, reviewed(world, number=2)).summary
    assert len(world.model.requests) == asked

    world.call("add_project", name="calc", source=world.url)
    for each in (jobs[2], jobs[0], jobs[1], jobs[0]):
        imported = world.cli_json("import-run", each.record)
    assert (imported[0]["events_added"], world.call("list_tickets")) == (0, [])
    [run] = history.runs().to_dicts()
    assert (run["outcome"], run["revisions"], run["model"]) == ("in review", 2, "m-ci")
    assert run["cost_usd"] == pytest.approx(
        json.loads(jobs[2].record.read_text())["ticket"]["cost_usd"], abs=1e-5
    )
    assert history.stages()["seconds"].min() >= 0
    world.github.merge()
    world.call("check_pulls")
    assert history.runs()["outcome"].to_list() == ["merged"]


def test_only_a_writer_starts_it_and_only_with_the_label(world):
    world.github.pulls.append({"head": "felix/7-fix-add"})
    for trigger, reason in (
        (labelled(world, by="reader"), "write access"),
        (labelled(world, label="bug"), "label is not `felix`"),
        (reviewed(world, by="stranger"), "write access"),
        (reviewed(world, repo={"full_name": "stranger/calc"}), "not Felix's"),
        (reviewed(world, state="approved"), "An approval"),
    ):
        ignored = job(world, trigger)
        assert (ignored.status, reason in ignored.summary) == (0, True), ignored.log
    assert "cannot run on this `push` event" in job(world, ("push", {})).log
    assert world.model.requests == [] and "fetch" not in world.github.requests


@pytest.mark.slow
def test_an_issues_text_stays_text_and_a_blocked_run_goes_on_when_it_is_labelled_again(world):
    title = "Fix `touch pwned` $(touch pwned)\"; touch pwned; ' <img src=x>"
    asks = turn(put("calc.py", FIXED), blocked="Floats too?\n::set-output name=x::y")
    world.model.scripts[title] = story(implement=[asks, turn()]) | {
        "spec": [turn(criteria=["add(2, 3) is 5"])]
    }
    blocked = job(world, labelled(world, title=title, body="- [ ] add(2, 3) is 5"))
    assert (
        blocked.status == 1
        and "Floats too?" in blocked.summary
        and "Floats too?" in world.github.issues[7]["answer"]
    )
    assert "<img" not in blocked.summary and not list(world.root.rglob("pwned"))
    first, *_, last = blocked.log.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert world.branches() == ["felix/issues/7", "main"] and world.github.pulls == []

    done = job(world, labelled(world, title=title, body="Floats too.\n- [ ] add(2, 3) is 5"))
    assert done.status == 0, done.log
    assert (len(world.prompts("write-tests")), "Floats too." in world.prompts("implement")[-1]) == (1, True)
    assert world.github.git(SLUG, "show", f"{world.github.pulls[0]['head']}:calc.py") == FIXED.strip()


@pytest.mark.slow
def test_a_cancelled_job_keeps_its_work_unless_that_holds_a_secret(world):
    released = threading.Event()
    leaks = turn(put("notes.txt", "ghp_" + "a" * 36 + "\n"), blocked="Is this key right?")
    world.model.scripts["Fix add"] = story(implement=[[Wait(released.is_set), *leaks]])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(job, world, labelled(world))
        wait_for(lambda: world.prompts("implement"))
        world.step.send_signal(signal.SIGTERM)
        cancelled = running.result()
    assert cancelled.status and "**Stopped** in implement" in cancelled.summary and cancelled.record.exists()

    released.set()
    kept = world.github.git(SLUG, "rev-parse", "refs/felix/issues/7")
    leaking = job(world, labelled(world))
    assert (
        "notes.txt holds something shaped like a key" in leaking.summary
        and len(world.prompts("explore")) == 1
    )
    assert world.github.git(SLUG, "rev-parse", "refs/felix/issues/7") == kept
    assert "a" * 36 not in leaking.record.read_text() + leaking.log


@pytest.mark.slow
def test_an_issue_with_no_criteria_passes_its_spec_by_itself(world):
    world.model.scripts["Fix add"] = story([EXPLORE], implement=[FIX]) | {
        "spec": [turn(criteria=["add(2, 3) is 5"])]
    }
    done = job(world, labelled(world, body=None))
    assert done.status == 0 and "add(2, 3) is 5" in done.summary, done.log


@pytest.mark.slow
def test_each_job_brings_its_own_model_and_a_label_sets_the_kind(world):
    assert "no OpenAI API key" in job(world, labelled(world), model="codex").summary
    assert "No such option" in job(world, labelled(world), settings="--colour").summary
    world.model.scripts["Fix add"] = story(
        write_tests=[IDLE] * 2, implement=[turn(put("README.md", "Hello.\n"))]
    )
    assert "the label `chore`" in job(world, labelled(world)).summary
    done = job(world, labelled(world, also=["Chore"]))
    assert done.status == 0 and "Not proven by tests" in world.github.pulls[0]["body"], done.log


@pytest.mark.slow
def test_a_blocked_revision_asks_on_the_pull_request_and_the_next_review_begins_it_afresh(world):
    assert job(world, labelled(world)).status == 0
    thread = world.github.talk().inline("Rename it.")
    world.script("revise", turn(blocked="To what?"))
    assert job(world, reviewed(world)).status == 1 and "To what?" in world.github.talk().replies[0]

    world.github.talk().reply(thread, "Never mind. Add a comment.")
    world.script(
        "revise", revision(commented("Done."), replies={thread["said"][0]["fullDatabaseId"]: "Added."})
    )
    done = job(world, reviewed(world))
    assert done.status == 0 and "Never mind." in world.prompts("revise")[-1], done.log
    assert "Felix is blocked" not in world.told_to_model() and len(world.github.talk().replies) == 2
