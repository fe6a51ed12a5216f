"""Be the GitHub Actions runner: a fresh machine for each job, which runs the action's own steps."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from felix.demo.model import KEY
from tests.standins.github import Token
from tests.support.world import PROJECT_ROOT, SLUG

ACTION = PROJECT_ROOT / "action"
JOB_TOKEN = "ghs_stand-in-token-of-a-job"


def labelled(
    world, number=7, by="rita", label="felix", title="Fix add", body="- [ ] add(2, 3) is 5", also=()
):
    world.github.issues[number] = {"title": title, "body": body, "labels": [label], "state": "OPEN"}
    url = f"{world.github.url}/{SLUG}/issues/{number}"
    issue = {"number": number, "title": title, "body": body, "state": "open", "html_url": url}
    issue["labels"] = [{"name": each} for each in (label, *also)]
    return "issues", {"action": "labeled", "label": {"name": label}, "issue": issue, "sender": {"login": by}}


def reviewed(world, number=1, by="rita", state="changes_requested", **head):
    own = {"ref": world.github.pulls[0]["head"], "repo": {"full_name": SLUG}}
    pull = {"number": number, "head": own | head}
    event = {"action": "submitted", "review": {"state": state}, "pull_request": pull, "sender": {"login": by}}
    return "pull_request_review", event | {"repository": {"full_name": SLUG}}


@dataclass
class Job:
    temp: Path
    log: str
    status: int

    def read(self, name):
        return path.read_text() if (path := self.temp / name).exists() else ""

    @property
    def summary(self):
        return self.read("summary")

    @property
    def record(self):
        return self.temp / "felix-run.json"


def run_job(world, environment, trigger, steps=("Run Felix",), **inputs):
    name, event = trigger
    temp = Path(tempfile.mkdtemp(prefix="runner-", dir=world.root))
    (temp / "event.json").write_text(json.dumps(event))
    world.github.tokens[JOB_TOKEN] = Token(scopes=None, is_app=True)
    described = yaml.safe_load((ACTION / "action.yml").read_text())
    given = {key: each["default"] for key, each in described["inputs"].items()}
    given |= {"anthropic-api-key": KEY, "github-token": JOB_TOKEN} | {
        key.replace("_", "-"): value for key, value in inputs.items()
    }
    machine = {
        key: value for key, value in environment.items() if not key.endswith(("_KEY", "_TOKEN", "FELIX_HOME"))
    }
    machine |= {
        **{"CI": "true", "RUNNER_TEMP": str(temp), "RUNNER_ENVIRONMENT": "self-hosted", "HOME": str(temp)},
        **{
            "GITHUB_ACTION_PATH": str(ACTION),
            "GITHUB_REPOSITORY": SLUG,
            "GITHUB_SERVER_URL": world.github.url,
        },
        **{"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(temp / "event.json")},
        **{"GITHUB_STEP_SUMMARY": str(temp / "summary"), "GITHUB_OUTPUT": str(temp / "outputs")},
    }
    job = Job(temp, "", 0)
    for step in (
        each for each in described["runs"]["steps"] if "run" in each and (not steps or each["name"] in steps)
    ):
        own = {
            key: re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda found: given[found[1]], value)
            for key, value in step.get("env", {}).items()
        }
        argv = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        with subprocess.Popen(
            argv, env=machine | own, cwd=temp, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as world.step:
            job.log += world.step.communicate()[0]
        if status := world.step.returncode:
            job.status = status
            break
    return job
