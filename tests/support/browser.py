"""Drive the board in Chromium as a person would."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

SYSTEM_CHROMIUM = os.environ.get("FELIX_TEST_CHROMIUM") or shutil.which("chromium")
SCREENSHOTS = os.environ.get("FELIX_TEST_SCREENSHOTS")
# No name resolves, so the page can load nothing from outside.
FLAGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

AXE = Path(__file__).parents[1] / "standins/node_modules/axe-core/axe.min.js"
PHONE = {
    "viewport": {"width": 390, "height": 780},
    "has_touch": True,
    "is_mobile": True,
    "device_scale_factor": 2,
}

STAYS_HOVERED = """async (element) => {
    for (let frame = 0; frame < 10; frame++) {
        await new Promise(requestAnimationFrame);
        if (element.isConnected && !element.matches(":hover")) return false;
    }
    return true;
}"""

expect.set_options(timeout=40_000)


@contextmanager
def chromium(**options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=SYSTEM_CHROMIUM, args=FLAGS)
        yield _profile(browser, options)
        browser.close()


def another_profile(context, **options):
    """Another person's browser, with storage of its own."""
    return _profile(context.browser, options)


def _profile(browser, options):
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 860}} | options)
    context.set_default_timeout(60_000)
    return context


class Tab:
    def __init__(self, context, url, page=None):
        self.page = page or context.new_page()
        self.errors = []
        self.page.on("pageerror", self.errors.append)
        if url:
            self.page.goto(url)

    def wait_for_marimo(self):
        """`felix board` draws the board sooner. Once it is there, the widget keeps pinging."""
        self.page.wait_for_event("request", lambda request: request.url.endswith("/set_model_value"))

    def opens(self, action):
        with self.page.context.expect_page() as opened:
            action()
        return Tab(self.page.context, None, opened.value)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)

    def sees(self, text):
        expect(self.page.locator(".felix").get_by_text(text).first).to_be_visible()

    def card(self, ticket_id, column=None):
        within = f'[data-column="{column}"] ' if column else ""
        return self.page.locator(f'{within}.card[data-ticket="{ticket_id}"]')

    def sees_order(self, column, ticket_ids):
        numbers = self.page.locator(f'[data-column="{column}"] .card .meta > :first-child')
        expect(numbers).to_have_text([f"#{ticket_id}" for ticket_id in ticket_ids])

    def drag(self, ticket_id, column, above=None):
        """With the mouse, to the bottom of a column or to just above a card."""
        self.card(ticket_id).locator(".meta").hover()
        goal = (self.card(above) if above else self.page.locator(f'[data-column="{column}"]')).bounding_box()
        x, y = goal["x"] + goal["width"] / 2, goal["y"] + (6 if above else goal["height"] - 20)
        self.page.mouse.down()
        self.page.mouse.move(x, y, steps=12)
        landed = f'+ [data-ticket="{above}"]' if above else ""
        self.page.locator(f'[data-column="{column}"] .placeholder {landed}').wait_for()
        self.page.mouse.up()

    def points_at_the_panel(self):
        """Fails if the board covers a session's panel, even for a frame, while the pointer is on it."""
        label = self.page.locator(".felix-panel").get_by_text("Working time")
        label.hover()
        assert label.evaluate(STAYS_HOVERED)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def audit(self, name):
        """axe-core finds nothing serious, in light or dark."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        for scheme, other in (("dark", "light"), ("light", "dark")):
            self.page.emulate_media(color_scheme=scheme)
            expect(self.page.locator(f"body.{other}")).to_have_count(0)  # marimo follows from a script.
            self.page.wait_for_timeout(300)  # Colours fade.
            result = self.page.evaluate("axe.run({resultTypes: ['violations']})")
            assert "color-contrast" in {rule["id"] for rule in result["passes"]}, "axe saw no text."
            found = [
                (rule["id"], node["html"][:160], node["failureSummary"][:300])
                for rule in result["violations"]
                if rule["impact"] in ("serious", "critical")
                for node in rule["nodes"]
            ]
            self.photograph(f"{name}-{scheme}")
            assert not found, f"{name}, {scheme}: {found}"

    def photograph(self, name):
        if SCREENSHOTS:
            self.page.wait_for_timeout(600)
            self.page.screenshot(path=f"{SCREENSHOTS}/{name}.png")
