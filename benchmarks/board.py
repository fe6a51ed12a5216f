"""The board in Chromium, beside a bare marimo page with one widget."""

import itertools
import signal
import statistics
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.common import REPEATS, Row, idle, median, scratch_world, within
from benchmarks.crowd import addresses, crowd, streaming_agents
from felix.domain.events import EventKind
from tests.support.browser import chromium
from tests.support.world import free_port, wait_for

BARE = Path(__file__).with_name("bare_notebook.py")
# Resolves with the time of the first frame in which the page holds the selector and the text.
WATCH = """([selector, text]) => { window.seen = new Promise((resolve) => {
  const look = () => {
    const hosts = [...document.querySelectorAll("felix-board, marimo-anywidget")];
    const roots = [document, ...hosts.map((each) => each.shadowRoot)];
    const found = roots.flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);
    if (found.some((each) => each.textContent.includes(text))) resolve(Date.now() / 1000);
    else requestAnimationFrame(look);
  };
  look();
}) }"""


def until_shown(page, action, selector, text=""):
    page.evaluate(WATCH, [selector, text])
    started = time.time()
    action()
    return page.evaluate("window.seen") - started


def load(page, url):
    page.goto("about:blank")
    started = time.time()
    page.goto(url, wait_until="commit")
    page.evaluate(WATCH, [".card", ""])
    return page.evaluate("window.seen") - started


def heap(page):
    tools = page.context.new_cdp_session(page)
    tools.send("HeapProfiler.collectGarbage")
    return tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6


def serve(world, *command):
    """The process, its address, and how long it took to answer."""
    port, started = free_port(), time.perf_counter()
    process = world.spawn(*command, "--headless", "--port", port)

    def answers():
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/"):
            return True

    wait_for(answers)
    return process, f"http://127.0.0.1:{port}/", time.perf_counter() - started


def move_time(world, page):
    columns = itertools.cycle(["todo", "backlog"])
    world.call("move_ticket", id=1, column="backlog")

    def move():
        column = next(columns)
        top = world.call("list_tickets", column=column)[0]["id"]
        time.sleep(0.3)
        return until_shown(
            page,
            lambda: world.call("move_ticket", id=1, column=column, before=top),
            f'[data-column="{column}"] [data-ticket="1"]',
        )

    return median(move, 3 * REPEATS)


@contextmanager
def five_times_a_second(act):
    ended = threading.Event()

    def update():
        while not ended.wait(0.2):
            act()

    updater = threading.Thread(target=update)
    updater.start()
    yield
    ended.set()
    updater.join()


def renaming(world):
    return lambda: world.call("edit_ticket", id=2, title=f"Edited at {time.time()}")


def phone_link(link):
    return link.replace("/#", "/mobile#")


def moves_and_loads(context):
    with scratch_world(100) as world:
        link, page = world.board().link, context.new_page()
        with crowd(world, context, link):
            load(page, link)
            yield within(
                "A move through the API shows in the page, 100 tickets", move_time(world, page), 0.04
            )
        page.close()
        with streaming_agents(world) as agents:
            others = [context.new_page() for _ in addresses(link, agents)]
            for other, url in zip(others, addresses(link, agents), strict=True):
                other.goto(url)
                other.locator(".top-bar").wait_for()
            load(page := context.new_page(), link)  # Chromium draws a covered window only once a second.
            yield within(
                "The same, with all ten in view and drawn by these two cores", move_time(world, page), 0.04
            )
            for other in others:
                other.close()
        page.close()
    with scratch_world(5000) as world:
        board, bare_url, page = world.board(), serve(world, "marimo", "run", BARE)[1], context.new_page()
        with crowd(world, context, board.link):
            load(page, board.link)
            yield within("A move, 5,000 tickets", move_time(world, page), 0.06)
            with five_times_a_second(renaming(world)):
                yield within("The same, during five updates a second", move_time(world, page), 0.09)
            yield phone_load(page, board.link)
            yield load_beside_bare("Page load under marimo", page, board.link, bare_url)
        page.close()
        heaps = []
        for url in (bare_url, board.link):
            load(page := context.new_page(), url)
            heaps.append(heap(page))
            page.close()
        extra = heaps[1] - heaps[0]
        yield Row("JS heap above bare marimo, 5,000 tickets", f"{extra:.0f} MB", "50 MB", extra / 50)
        yield idle("Idle server, after ten tabs and three agents", board)
    with scratch_world(5000) as world:
        board, page = world.board(), context.new_page()
        load(page, board.link)
        yield idle("Idle server, 5,000 tickets, one tab open", board)
        bare_url = serve(world, "marimo", "run", BARE)[1]
        yield load_beside_bare(
            "Page load under marimo, with nothing else running", page, board.link, bare_url
        )
        page.close()


def phone_load(page, link):
    load(page, phone_link(link))
    return within(
        "Page load to cards, 5,000 tickets, `/mobile`", median(lambda: load(page, phone_link(link))), 0.38
    )


def load_beside_bare(what, page, link, bare_url):
    load(page, bare_url)
    # Loads fall into a quick and a slow group on both sides, between which a median would jump.
    pairs = [(load(page, bare_url), load(page, link)) for _ in range(5 * REPEATS)]
    bare, felix = map(statistics.mean, zip(*pairs, strict=True))
    return Row(what, f"{felix:.2f} s; bare marimo {bare:.2f} s", "within 15%", felix / bare / 1.15)


def build_lines(count, last):
    return [*(f"line {number} of a long build\n" for number in range(count - 1)), last]


def watch_session(world, page, link):
    """Returns the way to add lines to it. They reach the board through the API: an extra hop."""
    engine = world.connection.engine
    with engine.board.editing(1) as ticket:
        engine.store.runs.save(run := engine.store.runs.of(ticket))
        ticket.run_id = run.id
    load(page, link)
    page.locator('[data-ticket="1"] .title').click()
    page.get_by_role("button", name="Session", exact=True).click()

    def add(lines, kind=EventKind.OUTPUT):
        for line in lines:
            engine.journal.add(ticket, kind, line)

    return add


def burst_time(page, add):
    time.sleep(2)
    lines = build_lines(10_000, f"last of burst {time.time_ns()}")
    return until_shown(page, lambda: add(lines), ".event:last-child", lines[-1])


def events(context):
    def opening():
        page.get_by_role("button", name="Board", exact=True).click()
        time.sleep(2)
        sessions = page.get_by_role("button", name="Sessions", exact=True).element_handle()
        return until_shown(page, lambda: sessions.dispatch_event("click"), ".event:last-child", "the end")

    with scratch_world(2) as world:
        world.start_engine()
        link, page = world.board().link, context.new_page()
        with crowd(world, context, link):
            add = watch_session(world, page, link)
            seconds = median(lambda: burst_time(page, add))
            yield within("A burst of 10,000 events, until the last is stored and shown", seconds, 0.29)
            add(build_lines(50_000, "the end"))
            yield within("Opening a session of 100,000 events", median(opening), 0.3)
            page.close()


def starts():
    def start(world, *command):
        process, _, seconds = serve(world, *command)
        process.send_signal(signal.SIGINT)
        process.wait()
        return seconds

    with scratch_world(5000) as world:
        pairs = [
            (start(world, "marimo", "run", BARE), start(world, "felix", "board")) for _ in range(REPEATS)
        ]
    bare, felix = map(statistics.median, zip(*pairs, strict=True))
    yield Row(
        "Start to first answer",
        f"{felix:.2f} s; bare marimo {bare:.2f} s",
        "within 0.5 s",
        felix / (bare + 0.5),
    )


def measure():
    with chromium() as context:
        yield from moves_and_loads(context)
        yield from events(context)
    yield from starts()
