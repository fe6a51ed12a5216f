"""The other runtimes, races and run records, with an instant model."""

import json
import subprocess
import time

from benchmarks.common import Row, median, scratch_world, timed, within
from benchmarks.pipeline import finish
from tests.support.runtimes import AIDER, provide
from tests.support.stories import story

AIDERS_IMPORTS = [AIDER.resolve().with_name("python"), "-c", "import aider.main, litellm"]
OFFLINE = {"PATH": "/usr/bin:/bin", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def own_time(world, **choices):
    ticket = world.ticket(story(implement=story()["implement"] * 3), f"Fix {time.time()}", **choices)
    began = time.time()
    finish(world, [ticket])
    seconds = time.time() - began
    world.call("move_ticket", id=ticket, column="done")
    return seconds, seconds - sum(each["data"]["seconds"] for each in world.events(ticket, "exit"))


def importing(world, record, events):
    sample = [each for each in record["events"] if each["kind"] not in ("started", "stage")]
    many = [sample[n % len(sample)] | {"at": record["started_at"] + n / 1000} for n in range(events)]
    (file := world.root / "record.json").write_text(json.dumps(record | {"issue": events, "events": many}))
    return timed(lambda: world.cli("import-run", file).check_returncode())


def measure():
    with scratch_world() as world:
        provide(world, aider=AIDER.exists())
        world.start_engine()
        for model in ("codex", "ollama:coder"):
            yield within(
                f"Felix's own time per ticket on `{model}`",
                median(lambda m=model: own_time(world, model=m)[1], 3),
                2,
            )
        if AIDER.exists():
            began, seconds = len(world.model.requests), own_time(world, model="aider")[1]
            bare = median(lambda: timed(lambda: subprocess.run(AIDERS_IMPORTS, env=OFFLINE, check=True)), 3)
            replies = len(world.model.requests) - began
            measured = (
                f"{seconds:.1f} s for {replies} replies; Aider's imports alone take {bare:.1f} s for each"
            )
            yield Row("The same on `aider`, with Aider's own starts", measured, "2 s", seconds / 2)

        world.model.seconds_per_reply = 1
        alone, raced = (
            own_time(world, **each)[0] for each in ({}, {"race": ["a", "b", "c"], "takes_cheapest": True})
        )
        measured = f"{raced:.1f} s against {alone:.1f} s ({raced / alone:.2f}×)"
        yield Row("A race of three against one model, at 1 s a reply", measured, "1.5×", raced / alone / 1.5)

        world.model.seconds_per_reply, world.model.scripts["Fix add"] = 0, story()
        world.github.issues[7] = {"title": "Fix add", "body": "- [ ] It adds.", "labels": [], "state": "OPEN"}
        world.cli("ticket", "run", "--issue", 7).check_returncode()
        record = json.loads((world.root / "felix-run-7.json").read_text())
        yield within("`felix import-run`, 2,000 events", importing(world, record, 2000), 1)
        yield within("The same, 20,000 events", importing(world, record, 20_000), 5)
