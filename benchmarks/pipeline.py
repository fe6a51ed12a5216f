"""The pipeline with the demo's first ticket, beside the Claude CLI with its default tools and prompt."""

import itertools
import json
import random
import signal
import statistics
import threading
import time

import anyio
from claude_agent_sdk import ClaudeAgentOptions, query

from benchmarks.common import REPEATS, SEED, WORDS, Row, median, scratch_world, timed, within
from felix.demo.script import Wait, say, shell, tool
from felix.demo.stage import SAMPLE
from felix.demo.tickets import SEPARATORS
from tests.support.stories import PYTEST, story, turn
from tests.support.world import wait_for

FILES = {
    str(path.relative_to(SAMPLE)): path.read_text()
    for path in SAMPLE.rglob("*")
    if path.suffix in (".py", ".md")
}
numbers = itertools.count()


def start(world, script=SEPARATORS.script, project="shop"):
    title = f"{SEPARATORS.title} {next(numbers)}"
    return world.ticket(
        script, title, project=project, description=SEPARATORS.description, criteria=SEPARATORS.criteria
    )


def add_shop(world, name, files):
    source = world.github.host(f"acme/{name}", world.checkout(files, name))
    world.call("add_project", name=name, source=source, setup="", checks=[{"command": f"{PYTEST} tests"}])


def seeded_files(count):
    chance = random.Random(SEED)
    paths = (f"lib/{'/'.join(chance.choices(WORDS, k=2))}/part_{number}.py" for number in range(count))
    return {path: f"# {' '.join(chance.choices(WORDS, k=400))}\n" for path in paths}


def finish(world, tickets):
    """Waits on the feed, so that asking does not slow the runs."""
    for ticket in tickets:
        world.call("move_ticket", id=ticket, column="in_progress")
    going = set(tickets)
    for batch in world.connection.changes():
        going -= {
            card["id"] for change in batch for card in change.get("cards", ()) if card["proof"] == "proven"
        }
        if not going:
            return


def baseline_requests(world):
    """The same tool calls in one conversation, with none of Felix's reports or stage prompts."""
    replies = [
        [
            tool("Bash", **block["input"]) if block.get("name") == "mcp__felix__shell" else block
            for block in reply
        ]
        for turns in SEPARATORS.script.values()
        for reply in turns[0][:-1]
    ]
    world.model.scripts["baseline"] = {"all": [[*replies, [say("Done.")]]]}
    options = ClaudeAgentOptions(
        cwd=world.checkout(FILES, "baseline"),
        system_prompt={"type": "preset", "preset": "claude_code"},
        allowed_tools=["Bash", "Read", "Write", "Edit", "Grep"],
        env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    )
    prompt = "\n".join(["Stage: all\n\n# Ticket 1: baseline", SEPARATORS.description, *SEPARATORS.criteria])

    async def converse():
        return [message async for message in query(prompt=prompt, options=options)]

    anyio.run(converse)
    return [request for request in world.model.requests if request.title == "baseline"]


def fixed_bytes(request):
    return len(
        json.dumps([request.body["system"], request.body["tools"]], separators=(",", ":"), ensure_ascii=False)
    )


def compared(work, ours, theirs, share):
    measured = f"{ours / 1000:.1f} KB; the default CLI {theirs / 1000:.1f} KB ({ours / theirs:.0%})"
    return Row(work, measured, f"{share:.0%}", ours / theirs / share)


def own_time_and_first_request(world, project):
    ticket, sent = start(world, project=project), len(world.model.requests)
    began = time.time()
    finish(world, [ticket])
    ended, first_request = time.time(), world.model.requests[sent].at
    exits = world.events(ticket, "exit")
    commands = sum(each["data"]["seconds"] for each in exits)
    commands_before = sum(each["data"]["seconds"] for each in exits if each["at"] < first_request)
    return ended - began - commands, first_request - began - commands_before


def handover(world, behind=0):
    gates = [threading.Event() for _ in range(4)]
    tickets = [start(world, story(explore=[[Wait(gate.is_set), *turn(blocked="Enough.")]])) for gate in gates]
    sent = len(world.model.requests)
    for ticket in tickets:
        world.call("move_ticket", id=ticket, column="in_progress")
    wait_for(lambda: len(world.model.requests) == sent + 3)
    others = [start(world) for _ in range(behind)]
    if others:
        world.call("move_tickets", ids=others, column="in_progress")
    gates[0].set()
    wait_for(lambda: len(world.model.requests) == sent + 4)
    if others:
        world.call("move_tickets", ids=others, column="todo")
    for gate in gates:
        gate.set()
    for ticket in tickets:
        world.settled(ticket)
    return world.events(tickets[3], "stage")[0]["at"] - world.events(tickets[0], "blocked")[0]["at"]


def stopping():
    """How long three agents in the middle of a command take to stop: for a drag, and for Ctrl-C."""
    with scratch_world() as world:
        board = world.board()
        tickets = [
            world.start(story(explore=[turn(shell("echo started; sleep 600"))]), title=title)
            for title in "abcd"
        ]
        wait_for(lambda: all("started" in world.log(ticket, "output") for ticket in tickets[:3]))
        began = time.time()
        world.call("move_ticket", id=tickets[0], column="todo")
        dragged = wait_for(lambda: world.events(tickets[0], "stopped"))[0]["at"] - began
        wait_for(lambda: "started" in world.log(tickets[3], "output"))
        return dragged, timed(lambda: (board.send_signal(signal.SIGINT), board.wait()))


def measure():
    dragged, interrupted = map(statistics.median, zip(*(stopping() for _ in range(3)), strict=True))
    yield within("A running card is dragged away, until its run has stopped", dragged, 2)
    yield within("Ctrl-C with three running, until Felix has exited", interrupted, 5)
    with scratch_world() as world:
        world.start_engine()
        add_shop(world, "shop", FILES)
        finish(world, [start(world)])
        ours, theirs = list(world.model.requests), baseline_requests(world)
        yield compared("Fixed prompt per request", fixed_bytes(ours[0]), fixed_bytes(theirs[0]), 1 / 3)
        totals = (sum(request.size for request in requests) for requests in (ours, theirs))
        yield compared(f"Bytes sent per ticket ({len(ours)} requests against {len(theirs)})", *totals, 1 / 2)

        for name, extra in (("shop", 0), ("usual", 500), ("large", 5000)):
            if extra:
                add_shop(world, name, FILES | seeded_files(extra))
                finish(world, [start(world, project=name)])
            runs = (own_time_and_first_request(world, name) for _ in range(REPEATS))
            own, first = map(statistics.median, zip(*runs, strict=True))
            size = f"{len(FILES) + extra:,} files"
            yield within(f"Felix's own time per ticket, less commands: {size}", own, 2)
            yield within(f"Drop on In Progress to the first model request, less commands: {size}", first, 0.7)
        yield within("A slot frees, and the queued ticket starts", median(lambda: handover(world)), 0.1)
        seconds = median(lambda: handover(world, behind=300), 3)
        yield within("The same, with 300 more in the queue", seconds, 0.1)

        world.model.seconds_per_reply = 1
        one, three = (timed(lambda n=n: finish(world, [start(world) for _ in range(n)])) for n in (1, 3))
        measured = f"{three:.1f} s against {one:.1f} s ({three / one:.2f}×)"
        yield Row(
            "Three tickets at once against one, at 1 s a reply (one run)",
            measured,
            "1.2×",
            three / one / 1.2,
        )
