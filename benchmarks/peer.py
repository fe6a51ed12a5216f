"""Felix beside the other agent boards of peers.py."""

import itertools
import random
import statistics
import time

from benchmarks.board import (
    build_lines,
    burst_time,
    five_times_a_second,
    heap,
    load,
    move_time,
    phone_link,
    renaming,
    watch_session,
)
from benchmarks.common import REPEATS, SEED, WORDS, Row, median, scratch_world
from benchmarks.peers import PEERS, said, serving
from felix.domain.events import EventKind
from tests.support.browser import chromium

# Each with its scale, its unit and its target.
WORKS = {
    "A move shows": (1000, "ms", 10),
    "A move shows during five updates a second": (1000, "ms", 10),
    "Page load, `/mobile`": (1000, "ms", 3),
    "JS heap, `/mobile`": (1, "MB", 2),
}
PATIENCE_SECONDS = 15  # A peer that has shown nothing by then is counted as if it just had.
MARK = "THEMARKEDCARD"
WATCH = f"""(mark) => {{ window.seen = new Promise((resolve) => {{
  setTimeout(() => resolve(Date.now() / 1000), {PATIENCE_SECONDS * 1000});
  const observer = new MutationObserver((changes) => {{
    const added = changes.flatMap((each) => [...each.addedNodes]);
    if (!added.some((node) => node.textContent?.includes(mark))) return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(Date.now() / 1000));
  }});
  observer.observe(document, {{ childList: true, subtree: true }});
}}) }}"""


def theirs(context, kind, size):
    with serving(kind) as peer:
        chance = random.Random(SEED)

        def prose(*span):
            return " ".join(chance.choices(WORDS, k=chance.randint(*span)))

        card = peer.add(peer.columns[0], MARK)
        others = [peer.add(chance.choice(peer.columns), prose(3, 9), prose(20, 200)) for _ in range(size - 1)]
        page, targets = context.new_page(), itertools.cycle(peer.columns[1::-1])
        page.add_init_script(f"({WATCH})({MARK!r})")

        def loading():
            page.goto("about:blank")
            began = time.time()
            page.goto(peer.page, wait_until="commit")
            return page.evaluate("window.seen") - began

        def moving():
            time.sleep(1.5)
            page.evaluate(WATCH, MARK)
            began = time.time()
            peer.move(card, next(targets))
            return page.evaluate("window.seen") - began

        loads, moves, megabytes = median(loading), median(moving), heap(page)
        with five_times_a_second(lambda: peer.rename(others[0], f"Edited at {time.time()}")):
            busy_moves = median(moving, 3) if size > 100 else None
        page.close()
        return moves, busy_moves, loads, megabytes


def ours(context, size):
    with scratch_world(size) as world:
        link, page = world.board().link, context.new_page()
        time.sleep(3)  # It loads the pipeline after it starts.
        loads, megabytes = median(lambda: load(page, phone_link(link))), heap(page)
        load(page, link)
        moves = move_time(world, page)
        with five_times_a_second(renaming(world)):
            busy_moves = move_time(world, page)
        page.close()
        return moves, busy_moves, loads, megabytes


def their_burst(context, kind):
    """On a new board each time, so that no earlier burst weighs on it."""
    with serving(kind) as peer, context.new_page() as page:
        peer.watch_agent(page, peer.add(peer.columns[0], "A long build"))
        burst = said(build_lines(10_000, MARK))
        with peer.stream.open("w") as agent:
            print(said(["Ready.\n"]), end="", file=agent, flush=True)
            page.get_by_text("Ready.").first.wait_for()
            time.sleep(2)
            page.evaluate(WATCH, MARK)
            began = time.time()
            print(burst, end="", file=agent, flush=True)
            return page.evaluate("window.seen") - began


def our_burst(context):
    with scratch_world(2) as world, context.new_page() as page:
        world.start_engine()
        add = watch_session(world, page, world.board().link)
        time.sleep(3)  # It loads the pipeline after it starts.
        return burst_time(page, lambda lines: add(lines, EventKind.TEXT))


def compared(work, figures, scale, unit, target):
    own, *others = figures
    named = (f"{kind.name} {each * scale:,.0f}" for kind, each in zip(PEERS, others, strict=True))
    ratio = min(others) / own
    measured = f"{own * scale:,.0f} {unit}; {', '.join(named)} ({ratio:.1f}×)"
    return Row(work, measured, f"{target}×", target / ratio)


def bursts(context):
    rounds = [(our_burst(context), *(their_burst(context, kind) for kind in PEERS)) for _ in range(REPEATS)]
    figures = map(statistics.median, zip(*rounds, strict=True))
    return compared("A burst of 10,000 events, until the last shows", figures, 1000, "ms", 2)


def measure():
    if not PEERS:
        return
    with chromium() as context:
        for size in (100, 5000):
            figures = zip(ours(context, size), *(theirs(context, kind, size) for kind in PEERS), strict=True)
            for work, each in list(zip(WORKS, figures, strict=True))[: 1 if size == 100 else None]:
                yield compared(f"{work}, {size:,} tickets", each, *WORKS[work])
        yield bursts(context)
