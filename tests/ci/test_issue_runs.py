"""`felix ticket run --issue` from a checkout, and the record that it leaves."""

import json
import os
import subprocess
import zipfile

import pytest

from felix import history
from felix.domain.errors import FelixError
from tests.ci.test_action import CONFIG
from tests.support.actions import labelled
from tests.support.stories import CALC, story
from tests.support.world import BIN, SLUG, git


@pytest.mark.slow
def test_an_issue_becomes_a_pull_request_from_a_bare_checkout_and_its_record_joins_a_history(world):
    url = world.github.host(SLUG, world.checkout(CALC | {".felix/config.toml": CONFIG}))
    world.model.scripts["Fix add"] = story()
    labelled(world)
    git(world.root, "clone", "-q", "--depth=1", f"{url}.git", checkout := world.root / "runner")
    git(checkout, "checkout", "-q", "--detach")
    runner = os.environ | {
        "FELIX_HOME": str(world.root / "runner-home"),
        "GITHUB_STEP_SUMMARY": str(world.root / "summary"),
    }
    argv = [BIN / "felix", "ticket", "run", "--issue", "7", "--json"]
    run = subprocess.run(argv, cwd=checkout, env=runner, capture_output=True, text=True, check=False)

    assert run.returncode == 0, run.stderr
    [ticket] = json.loads(run.stdout)
    assert (
        ticket["pr_url"] in (world.root / "summary").read_text()
        and "Closes #7" in world.github.pulls[0]["body"]
    )
    assert world.branches() == ["felix/7-fix-add", "main"]  # Outside CI, no checkpoint is pushed.

    record = checkout / "felix-run-7.json"
    assert "belongs to acme/calc" in world.cli("import-run", record).stderr
    world.call("add_project", name="calc", source=url)
    world.github.issues[8] = world.github.issues[7] | {"state": "CLOSED"}
    assert "is closed" in world.cli("ticket", "run", "--issue", 8).stderr
    with zipfile.ZipFile(artifact := world.root / "artifact.zip", "w") as archive:
        archive.writestr("felix-run.json", record.read_text().encode("utf-16"))
    assert "Ticket 1 has this run" in world.cli("import-run", artifact).stdout
    assert "already had" in world.cli("import-run", record).stdout
    assert history.runs()["cost_usd"].to_list() == [pytest.approx(ticket["cost_usd"])]
    assert world.show(1)["evidence"] == ticket["evidence"] and "test_add" in world.call(
        "make_report", ticket=1
    )
    assert world.connection.engine.store.events.spent_since(0) == (0, 0)
    with pytest.raises(FelixError, match="record of a run in CI"):
        world.call("move_ticket", id=1, column="in_progress")

    whole = json.loads(record.read_text())
    for text, reason in (
        (record.read_text()[:500], "cut short"),
        ("[]", "not a run record"),
        (
            json.dumps(whole | {"events": [whole["events"][0] | {"data": {"ok": "maybe"}}]}),
            "damaged at events.0.data.ok",
        ),
        (json.dumps(whole | {"version": 2}), "newer Felix"),
        (
            json.dumps(whole | {"pushed": {"base": "--upload-pack=x", "proven": "0" * 40}}),
            "damaged at pushed.base",
        ),
    ):
        record.write_text(text)
        assert reason in world.cli("import-run", record).stderr
    assert len(history.runs()) == 1
