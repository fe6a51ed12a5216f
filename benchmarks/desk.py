"""What a person, or another agent, waits for on a board of 500 tickets and of 5,000."""

import itertools
import os
import time
from unittest import mock

from benchmarks.board import load, until_shown
from benchmarks.common import median, scratch_world, timed, within
from tests.support.browser import chromium
from tests.support.stories import story, turn


def in_the_page(world, page, size):
    page.keyboard.press("j")

    def pressing(key, selector, text=""):
        time.sleep(0.2)
        return until_shown(page, lambda: page.keyboard.press(key), selector, text)

    ways = itertools.cycle([("Shift+L", "todo"), ("Shift+H", "backlog")])

    def shift():
        key, column = next(ways)
        return pressing(key, f'[data-column="{column}"] .cursor')

    def opening():
        seconds = pressing("o", ".deeds li, .details-view")
        page.keyboard.press("Escape")
        return seconds

    needles = (f"needle{letter}" for letter in "abcde")

    def searching():
        page.keyboard.press("/")
        seconds = until_shown(
            page, lambda: page.keyboard.insert_text(next(needles)), ".filter-row", "1 ticket"
        )
        page.keyboard.press("Escape")
        return seconds

    yield within(f"Shift+L moves a card, {size:,} tickets", median(shift, 10), 0.05)
    yield within("A ticket opens", median(opening), 0.1)
    world.ticket(title="Plain", description="needlea needleb needlec needled needlee")
    yield within("A search finds a word of one description", median(searching), 0.3)
    ids = list(range(1, size + 1))
    yield within("Labelling all of them", timed(lambda: world.call("label_tickets", ids=ids, add=["x"])), 2)
    yield within("Undoing that", timed(lambda: world.call("undo")), 2)


def terminal(world, page, link):
    ticket = world.run(story(explore=[turn(blocked="Which?")]), title="Asks")
    page.goto(f"{link.partition('#')[0]}#open={ticket['id']}")
    page.get_by_role("button", name="Terminal", exact=True).click()
    take_over = page.get_by_role("button", name="Take over").element_handle()
    seconds = until_shown(page, lambda: take_over.dispatch_event("click"), ".xterm-rows", "ticket-")
    yield within("Take over, until the shell's prompt shows", seconds, 1)
    typed = itertools.count(1)
    time.sleep(0.5)
    echo = median(
        lambda: until_shown(page, lambda: page.keyboard.press("q"), ".xterm-rows", "q" * next(typed)), 15
    )
    yield within("A key shows in the terminal", echo, 0.05)


def measure():
    with chromium() as context:
        for size in (500, 5000):
            with scratch_world(size) as world:
                link, page = world.board().link, context.new_page()
                load(page, link)
                time.sleep(3)  # It loads the pipeline after it starts.
                yield from in_the_page(world, page, size)
                with mock.patch.dict(os.environ, FELIX_URL=link):
                    listing = median(lambda: timed(lambda: world.cli("ticket", "list").check_returncode()))
                yield within("`felix ticket list` on a remote board", listing, 0.5)
                if size == 5000:
                    yield from terminal(world, page, link)
                page.close()
