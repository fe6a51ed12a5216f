"""The everyday commands through each interface, on a board of 500 tickets and of 5,000."""

import itertools
import json
import time
from urllib.parse import urlsplit

from anyio.from_thread import start_blocking_portal

import felix
from benchmarks.board import load, phone_link, until_shown
from benchmarks.common import Row, median, scratch_world, timed, within
from tests.support.agents import mcp_client
from tests.support.browser import PHONE, chromium
from tests.support.http import send

columns = itertools.cycle(["todo", "backlog"])


def commands():
    """Each as the command table takes it, and as the command line does."""
    column = next(columns)
    return {
        "list": ("list_tickets", {"brief": True}, ["list"]),
        "search": ("list_tickets", {"search": "cart retry #3"}, ["list", "--search", "cart retry #3"]),
        "show": ("show_ticket", {"id": 3}, ["show", 3]),
        "add": ("add_ticket", {"title": "One more"}, ["add", "One more"]),
        "move": ("move_ticket", {"id": 1, "column": column}, ["move", 1, column]),
        "label": (
            "label_tickets",
            {"ids": [2], "add": [str(time.time())[-4:]], "remove": []},
            ["label", 2, "--add", "x"],
        ),
    }


def slowest(door, size, call):
    seconds = {
        name: median(lambda name=name: timed(lambda: call(*commands()[name])), 3) for name in commands()
    }
    name, each = max(seconds, key=seconds.get), sorted(seconds.values())
    measured = f"{name} {each[-1] * 1000:,.0f} ms; the quickest {each[0] * 1000:,.0f} ms"
    return Row(f"{door}, {size:,} tickets", measured, "500 ms", each[-1] / 0.5)


def through_each(world, link, size):
    port, key, board = urlsplit(link).port, link.partition("#key=")[2], felix.connect()

    def http(name, arguments, _):
        assert (
            send(port, "POST", f"/api/{name}", json.dumps(arguments), Authorization=f"Bearer {key}")[0] == 200
        )

    yield slowest("HTTP", size, http)
    yield slowest("Python", size, lambda name, arguments, _: board.call(name, **arguments))
    yield slowest(
        "The command line", size, lambda _, __, words: world.cli("ticket", *words).check_returncode()
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp_client()) as client:

        def mcp(name, arguments, _):
            assert not portal.call(client.call_tool, name, arguments).is_error

        yield slowest("MCP", size, mcp)


def on_a_phone(world, context, link, size):
    page, numbers = context.new_page(), itertools.count()
    yield within(
        f"The phone page loads, {size:,} tickets", median(lambda: load(page, phone_link(link))), 0.38
    )
    shown = int(page.locator(".card").first.get_attribute("data-ticket"))

    def edit():
        title = f"Edit {next(numbers)}"
        time.sleep(0.2)
        return until_shown(page, lambda: world.call("edit_ticket", id=shown, title=title), ".card", title)

    yield within(f"An edit shows on the phone, {size:,} tickets", median(edit), 0.06)
    page.close()


def measure():
    for size in (500, 5000):
        with scratch_world(size) as world:
            link = world.board().link
            time.sleep(3)  # It loads the pipeline after it starts.
            yield from through_each(world, link, size)
            with chromium(**PHONE) as context:
                yield from on_a_phone(world, context, link, size)
