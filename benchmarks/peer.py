"""Felix beside antfarm, the quickest other agent board that we know of, with no agent running on either.

FELIX_BENCHMARK_ANTFARM is a shell command that serves it. It listens on every interface, so run this
group in a network namespace of its own.
"""

import itertools
import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import requests

from benchmarks.board import heap, load, move_time, phone_link
from benchmarks.common import SEED, WORDS, Row, median, scratch_world
from tests.support.browser import chromium
from tests.support.world import free_port, wait_for

COMMAND = os.environ.get("FELIX_BENCHMARK_ANTFARM")
MARK = "THEMARKEDCARD"
WATCH = f"""() => {{ window.seen = new Promise((resolve) => {{
  const observer = new MutationObserver((changes) => {{
    const added = changes.flatMap((each) => [...each.addedNodes]);
    if (!added.some((node) => node.textContent?.includes("{MARK}"))) return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(Date.now() / 1000));
  }});
  observer.observe(document, {{ childList: true, subtree: true }});
}}) }}"""


@contextmanager
def antfarm():
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": f"{home}:/usr/bin:/bin", "ANTFARM_PORT": str(port)}
        subprocess.run("ln -s /bin/true claude; ln -s /bin/true npx", shell=True, cwd=home, check=True)
        with subprocess.Popen(
            COMMAND, shell=True, env=env, stdout=subprocess.DEVNULL, start_new_session=True
        ) as server:

            def answers():
                with suppress(requests.ConnectionError):
                    return requests.get(f"http://127.0.0.1:{port}/api/boards").ok

            try:
                wait_for(answers)
                yield f"http://127.0.0.1:{port}"
            finally:
                os.killpg(server.pid, signal.SIGTERM)


def theirs(context, size):
    with antfarm() as url:

        def api(method, path, **body):
            return requests.request(method, f"{url}/api{path}", json=body or None).json()

        board = (api("GET", "/boards") or [api("POST", "/boards", name="board")])[0]
        columns = [each["id"] for each in api("GET", f"/boards/{board['id']}")["columns"]]
        card, chance = api("POST", "/cards", column_id=columns[0], title=MARK), random.Random(SEED)
        for _ in range(size - 1):
            title, text = (
                " ".join(chance.choices(WORDS, k=chance.randint(*span))) for span in ((3, 9), (20, 200))
            )
            api(
                "POST",
                "/cards",
                column_id=chance.choice(columns[:2] + columns[-2:]),
                title=title,
                description=text,
            )
        page, targets = context.new_page(), itertools.cycle(columns[1::-1])
        page.add_init_script(f"({WATCH})()")

        def loading():
            page.goto("about:blank")
            began = time.time()
            page.goto(url, wait_until="commit")
            return page.evaluate("window.seen") - began

        def moving():
            time.sleep(1.5)
            page.evaluate(WATCH)
            began = time.time()
            api("PATCH", f"/cards/{card['id']}", column_id=next(targets))
            return page.evaluate("window.seen") - began

        figures = median(loading), median(moving), heap(page)
        page.close()
        return figures


def ours(context, size):
    with scratch_world(size) as world:
        link, page = world.board().link, context.new_page()
        time.sleep(3)  # It loads the pipeline after it starts.
        loading, megabytes = median(lambda: load(page, phone_link(link))), heap(page)
        load(page, link)
        figures = loading, move_time(world, page), megabytes
        page.close()
        return figures


def measure():
    with chromium() as context:
        for size in (100, 5000) if COMMAND else ():
            works = (
                ("Page load, `/mobile`", 1000, "ms", 3),
                ("A move shows", 1000, "ms", 10),
                ("JS heap, `/mobile`", 1, "MB", 2),
            )
            for (work, scale, unit, target), peer, own in zip(
                works, theirs(context, size), ours(context, size), strict=True
            ):
                if size == 5000 or work == "A move shows":
                    measured = (
                        f"{own * scale:,.0f} {unit}; antfarm {peer * scale:,.0f} {unit} ({peer / own:.1f}×)"
                    )
                    yield Row(f"{work}, {size:,} tickets", measured, f"{target}×", target * own / peer)
