"""Felix beside the other agent boards of peers.py, with no agent running on any."""

import itertools
import random
import time

from benchmarks.board import five_times_a_second, heap, load, move_time, phone_link, renaming
from benchmarks.common import SEED, WORDS, Row, median, scratch_world
from benchmarks.peers import PEERS, serving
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
WATCH = f"""() => {{ window.seen = new Promise((resolve) => {{
  setTimeout(() => resolve(Date.now() / 1000), {PATIENCE_SECONDS * 1000});
  const observer = new MutationObserver((changes) => {{
    const added = changes.flatMap((each) => [...each.addedNodes]);
    if (!added.some((node) => node.textContent?.includes("{MARK}"))) return;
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
        page.add_init_script(f"({WATCH})()")

        def loading():
            page.goto("about:blank")
            began = time.time()
            page.goto(peer.page, wait_until="commit")
            return page.evaluate("window.seen") - began

        def moving():
            time.sleep(1.5)
            page.evaluate(WATCH)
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


def measure():
    with chromium() as context:
        for size in (100, 5000) if PEERS else ():
            figures = zip(ours(context, size), *(theirs(context, kind, size) for kind in PEERS), strict=True)
            for work, (own, *others) in list(zip(WORKS, figures, strict=True))[: 1 if size == 100 else None]:
                scale, unit, target = WORKS[work]
                named = (f"{kind.name} {each * scale:,.0f}" for kind, each in zip(PEERS, others, strict=True))
                ratio = min(others) / own
                measured = f"{own * scale:,.0f} {unit}; {', '.join(named)} ({ratio:.1f}×)"
                yield Row(f"{work}, {size:,} tickets", measured, f"{target}×", target / ratio)
