"""`felix "problem"`, from the command to its first model request. It fetches the embedding model."""

import os
import random
import time
from pathlib import Path

from benchmarks.common import SEED, WORDS, median, scratch_world, timed, within
from felix.domain.lessons import Lesson
from felix.knowledge.lessons import choose
from felix.ops.gate.shell import rate
from tests.support.hub import reaching_the_hub
from tests.support.machine import Machine

REACHING_THE_HUB = reaching_the_hub(os.environ)


def first_request(machine):
    machine.script(look="ls -d .", sees=".", probes=["true"])
    earlier, started = len(machine.world.model.requests), time.time()
    assert machine.repair()[0] == 5
    return machine.world.model.requests[earlier].at - started


def measure():
    chance = random.Random(SEED)
    with scratch_world(5000) as world:
        machine = Machine(world)
        yield within(
            '`felix "problem"` to its first model request, by keywords',
            median(lambda: first_request(machine)),
            2,
        )
        del os.environ["HF_ENDPOINT"]
        os.environ.update(REACHING_THE_HUB)
        for number in range(500):
            (directory := world.home.data / f"skills/own-{number}").mkdir(parents=True)
            (directory / "SKILL.md").write_text(
                f"---\nname: own-{number}\ndescription: {' '.join(chance.choices(WORDS, k=25))}\n---\nText."
            )
        assert world.cli_json("skills", "index")["embedded"] == 507
        yield within("The same by meaning too, among 507 skills", median(lambda: first_request(machine)), 2)

        lessons = [
            Lesson(id=number, project="calc", text=" ".join(chance.choices(WORDS, k=15)), topics="cart")
            for number in range(1000)
        ]
        choose(lessons, "a first use embeds them", world.home)
        yield within(
            "Choosing among 1,000 lessons by meaning too",
            median(lambda: timed(lambda: choose(lessons, "fix the cart", world.home))),
            0.05,
        )
    long = "; ".join(["du -sh /var | sort -n | head"] * 1000)
    yield within(
        "Rating a command of 3,000 programs", median(lambda: timed(lambda: rate(long, (Path.cwd(),)))), 1
    )
