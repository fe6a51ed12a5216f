import random
from contextlib import closing

from benchmarks.common import SEED, Row, median, scratch_world, timed, within
from felix.demo.script import shell
from felix.domain.excerpts import excerpt_of
from felix.domain.lessons import Lesson, Source
from felix.domain.settings import Settings
from felix.knowledge.lessons import choose
from felix.store.store import Store
from tests.support.stories import FIXED, commented, put, revision, story, turn
from tests.support.world import SLUG, commit, git


def prose(chance, vocabulary, words):
    return " ".join(chance.choices(vocabulary, [1 / rank for rank in range(1, len(vocabulary) + 1)], k=words))


def choosing(world, count):
    chance = random.Random(SEED)
    vocabulary = ["".join(chance.choices("aeioubcdfglmnprst", k=chance.randint(3, 10))) for _ in range(5000)]
    lessons = [
        Lesson(
            id=number,
            project="calc",
            text=prose(chance, vocabulary, chance.randint(8, 40)),
            topics=prose(chance, vocabulary, chance.choice([0, 4, 8])),
            sources=[Source(author="rita", quote=prose(chance, vocabulary, 30))],
        )
        for number in range(count)
    ]
    with closing((store := Store(world.root / f"{count}.duckdb")).database):
        store.lessons.save(lessons)
        task = prose(chance, vocabulary, 1500)
        return median(lambda: timed(lambda: choose(store.lessons.of("calc"), task)), 15)


def fifty_pull_requests(world):
    """Copies of the one that has run, each on a branch of its own. A fifth of them edit one file."""
    store, checkout = world.connection.engine.store, world.root / "copies"
    git(world.root, "clone", "-q", world.github.path(SLUG), checkout)
    first = store.tickets.get(1)
    run = store.runs.get(first.run_id)
    for number in range(2, 51):
        git(checkout, "switch", "-q", "-c", branch := f"felix/{number}", "origin/main")
        commit(checkout, {"shared.txt" if number % 5 == 0 else f"{number}.txt": str(number)})
        git(checkout, "push", "-q", "origin", branch)
        body = {"base": "main", "head": branch, "title": "A copy", "body": ""}
        url = world.github.post_pulls(next(iter(world.github.tokens.values())), SLUG, body)[1]["html_url"]
        store.runs.save(run.model_copy(update={"id": number, "ticket_id": number}))
        store.tickets.save(
            first.model_copy(update={"id": number, "run_id": number, "branch": branch, "pr_url": url})
        )
    world.call("check_pulls")
    points = world.github.points
    world.call("check_pulls")
    return world.github.points - points


def measure():
    with scratch_world() as world:
        yield within("Choosing among 1,000 lessons, read from the database", choosing(world, 1000), 0.05)
        yield within("The same among 10,000", choosing(world, 10_000), 0.5)
        log = [f"2027-01-01T00:00:00.0Z tests/test_{n}.py::test_{n} PASSED [ 12%]" for n in range(80_000)]
        yield within("Finding the failure in a CI log of 5 MB", timed(lambda: excerpt_of(log)), 2)

        world.start_engine()
        world.call("edit_settings", changes={"watch_seconds": 3600})
        many = shell('mkdir data; for n in $(seq 5000); do echo "row $n" > data/$n.txt; done')
        world.run(story(implement=[turn(put("calc.py", FIXED), many)]))
        yield within(
            "Listing a diff of 5,000 files", median(lambda: timed(lambda: world.call("show_diff", id=1))), 0.5
        )
        threads = [world.github.talk().inline(f"Nit {number}.") for number in range(120)]
        world.script(
            "revise", revision(commented("Done."), replies={each["number"]: "Done." for each in threads})
        )
        seconds = timed(lambda: world.call("move_ticket", id=1, column="in_review"))
        yield within("A move to In Review reads 120 threads", seconds, 0.5)
        world.settled(1)
        world.call("check_pulls")

        points = fifty_pull_requests(world)
        seconds = Settings().watch_seconds * points
        hourly = 3600 / seconds * points
        measured = f"{points} points every {seconds:g} s: {hourly:.0f} an hour"
        yield Row("Watching fifty open pull requests", measured, "500", hourly / 500)
