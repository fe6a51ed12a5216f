"""The action as GitHub would get it: linted, and with every step that it runs, installing included."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.ci.test_action import CONFIG
from tests.standins.models import OPENAI_KEY
from tests.support.actions import ACTION, labelled, run_job
from tests.support.runtimes import provide
from tests.support.stories import CALC, story
from tests.support.world import PROJECT_ROOT, SLUG

pytestmark = pytest.mark.slow


def test_actionlint_passes_the_example_and_the_actions_own_scripts(tmp_path, outside):
    path = f"{outside['PATH']}{os.pathsep}{PROJECT_ROOT}/.tools/actionlint/bin"
    if not (program := shutil.which("actionlint", path=path)):
        pytest.skip("actionlint is not installed.")
    shutil.copytree(ACTION, tmp_path / "action")
    (workflows := tmp_path / ".github/workflows").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    example = (ACTION / "example-workflow.yml").read_text()
    (workflows / "example.yml").write_text(example)
    (workflows / "local.yml").write_text(example.replace("your-org/felix/action@main", "./action"))
    # actionlint reads the steps of workflows only, so the action's are given to it as one.
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    (workflows / "steps.yml").write_text(
        yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"felix": job}})
    )

    linted = subprocess.run(
        [program], cwd=tmp_path, env={"PATH": path}, capture_output=True, text=True, check=False
    )
    assert (linted.returncode, linted.stdout) == (0, "")
    assert not any("${{" in step.get("run", "") for step in job["steps"])


@pytest.mark.timeout(900)
def test_the_steps_install_felix_with_the_chosen_runtime_and_open_a_pull_request(quiet_world):
    world = quiet_world
    provide(world)
    world.github.host(SLUG, world.checkout(CALC | {".felix/config.toml": CONFIG}))
    world.model.scripts["Fix add"] = story()
    job = run_job(
        world,
        os.environ,
        labelled(world),
        steps=(),
        model="codex",
        openai_api_key=OPENAI_KEY,
        anthropic_api_key="",
    )

    assert job.status == 0, job.log
    assert (job.temp / "felix-tools/bin/felix").exists() and len(world.github.pulls) == 1
    assert "tokens at an unknown price" in job.summary
    shutil.rmtree(job.temp)
