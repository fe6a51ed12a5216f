"""A phone, two people with different roles, and a board behind the proxy that the docs give."""

import os
import re
import shutil
import signal
from urllib.parse import urlsplit

import pytest
import segno
import trustme
from playwright.sync_api import expect

import felix
from tests.support.browser import PHONE, Tab, another_profile
from tests.support.http import send
from tests.support.stories import FIX, story, turn
from tests.support.world import PROJECT_ROOT, free_port, printed, wait_for

SPECS = [turn(summary=text, criteria=["add(2, 3) is 5"]) for text in ("Rewrite it all.", "Change one sign.")]


def fits(tab):
    """Nothing but a row of chips or a line of code scrolls sideways."""
    return tab.page.evaluate(
        "[...document.querySelectorAll('html, main, .dialog-body, dialog > header, .top-bar, "
        ".cards')].every((each) => each.scrollWidth <= each.clientWidth)"
    )


@pytest.mark.slow
def test_on_a_phone_an_idea_becomes_a_pull_request_by_touch_and_a_restart_loses_nothing(quiet_world, browser):
    world, port = quiet_world, free_port()
    world.project(policy={"open_pulls": "click"})
    world.model.scripts["Fix add"] = story(implement=[turn(blocked="Floats too?"), FIX]) | {"spec": SPECS}
    command = ("felix", "board", "--headless", "--port", port, "--url", f"http://localhost:{port}")
    board = world.spawn(*command)
    link = printed(board, r"http://\S+/mobile#key=\S+")
    tab = Tab(another_profile(browser, **PHONE), link)

    def look(name):
        assert fits(tab), name
        tab.audit(f"phone-{name}")

    tab.button("New ticket").tap()
    tab.fill("Title", "Fix add")
    look("new")
    board.send_signal(signal.SIGINT)
    board.wait(10)
    tab.button("Add to Backlog").tap()
    expect(tab.page.get_by_role("dialog")).to_contain_text("What you typed is kept")
    world.spawn(*command)
    expect(tab.page.locator(".banner")).to_be_attached()
    expect(tab.page.locator(".banner")).to_have_count(0)
    tab.button("Add to Backlog").tap()
    expect(tab.card(1)).to_be_visible()
    look("board")
    tab.card(1).tap()
    tab.button("Start").tap()
    tab.sees("Rewrite it all.")
    look("gate")
    tab.page.go_back()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)

    tab.button("Needs you 1").tap()
    look("inbox")
    tab.button("Read the spec").tap()
    tab.fill("What should be different?", "Less, please.")
    tab.button("Send back").tap()
    tab.sees("Version 2")
    tab.button("Approve").tap()
    tab.button("Session").tap()
    tab.sees("Red: 1 of 1")
    tab.fill("Reply to the agent", "No.")
    look("run")
    tab.button("Reply and resume").tap()
    tab.sees("Its pull request waits for your click")

    tab.button("Needs you 1").tap()
    tab.button("Review").tap()
    tab.sees("a + b")
    look("diff")
    tab.page.get_by_role("dialog").get_by_role("button", name="Open PR").tap()
    expect(tab.page.get_by_label("Title")).to_have_value("Make add add")
    look("pull")
    tab.button("Open pull request").tap()
    tab.sees("PR #1")

    tools = tab.page.context.new_cdp_session(tab.page)
    assert tools.send("Page.getAppManifest")["errors"] == []
    assert {
        each["errorId"] for each in tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    } <= {"in-incognito"}
    loaded = tab.page.evaluate(
        "performance.getEntriesByType('resource').map((each) => new URL(each.name).pathname)"
    )
    assert all(path.startswith("/mobile/") for path in loaded)
    assert tab.errors == []


def test_a_board_on_another_address_prints_the_qr_code_of_its_phone_link(quiet_world, capsys):
    board = quiet_world.board("board", "--host", "127.0.0.2")
    link = printed(board, r"http://127\.0\.0\.2:\d+/mobile#key=\S+")
    segno.make(link, error="l").terminal(compact=True, border=2)
    code = capsys.readouterr().out
    wait_for(lambda: code in board.output())


@pytest.mark.slow
def test_a_viewer_only_reads_while_members_edit_and_a_revoked_tab_locks(quiet_world, browser):
    world = quiet_world
    world.project()
    world.ticket(description="First.")
    owner = Tab(browser, world.board().link)
    owner.button("People").click()
    tabs = {}
    for name, role in {"Ada": "member", "Vic": "viewer"}.items():
        owner.fill("Name", name)
        owner.page.get_by_label("Role", exact=True).select_option(role)
        owner.button("Make a link").click()
        tabs[name] = Tab(
            another_profile(browser), owner.page.get_by_label(f"Send this to {name}").input_value()
        )
    owner.photograph("people")
    owner.button("Close").click()
    ada, vic = tabs.values()

    vic.sees("Read only")
    vic.press("j", "Shift+L", "n", "Delete", "Enter")
    vic.sees("First.")
    vic.photograph("viewer")
    for name in ("New ticket", "Settings", "Edit", "Start", "Delete"):
        expect(vic.button(name)).to_have_count(0)
    ada.sees("New ticket")
    expect(ada.button("Settings")).to_have_count(0)

    for tab, text in ((ada, "Ada's."), (owner, "The owner's.")):
        tab.card(1).click()
        tab.button("Edit").click()
        tab.fill("Description", text)
    ada.button("Save").click()
    vic.sees("Ada changed the description")
    owner.sees("Meanwhile, the description became this, which saving replaces: Ada's.")
    owner.photograph("conflict")
    owner.button("Replace that edit").click()
    ada.sees("The owner changed the description")
    assert world.show(1)["column"] == "backlog"

    # The charts are for everyone, and SQL is not.
    ada.button("Close").click()
    notebook = ada.opens(ada.button("History").click)
    expect(
        notebook.page.get_by_text("That takes the role admin, and Ada has the role member.")
    ).to_be_visible()

    notebook.audit("history")
    world.call("set_role", name="Vic", role="member")
    expect(vic.button("Edit")).to_be_visible()
    world.call("revoke_person", name="Ada")
    ada.sees("This board is locked")
    notebook.sees("This board is locked")
    ada.audit("locked")
    assert ada.errors == vic.errors == []


@pytest.fixture
def proxied(quiet_world, outside):
    """`felix serve` behind nginx, configured as docs/team.md says, but for its ports and certificate."""
    world, public, inner = quiet_world, free_port(), free_port()
    authority = trustme.CA()
    authority.cert_pem.write_to_path(world.root / "ca.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(world.root / "site.pem")
    site = re.search(r"```nginx\n(.*?)```", (PROJECT_ROOT / "docs/team.md").read_text(), re.DOTALL)[1]
    site = re.sub(r"/etc/ssl/felix\.\w+", str(world.root / "site.pem"), site)
    site = site.replace("443", f"127.0.0.1:{public}").replace(":2727;", f":{inner};")
    scratch = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (world.root / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http "
        f"{{ access_log off; {scratch} {site} }}"
    )
    nginx = shutil.which("nginx", path=f"{outside['PATH']}{os.pathsep}/usr/sbin")
    world.spawn(nginx, "-p", world.root, "-c", "nginx.conf", "-e", "stderr")
    server = world.spawn("felix", "serve", "--port", inner, "--url", f"https://localhost:{public}")
    printed(server, "Felix is serving at .*")
    assert "key=" not in server.output()
    return inner


@pytest.mark.slow
def test_behind_the_documented_tls_proxy_the_board_the_phone_and_the_cli_all_work(
    quiet_world, browser, proxied
):
    world = quiet_world
    world.project()
    ada, root = (
        world.cli_json("people", "add", name, "--role", role)
        for name, role in (("Ada", "member"), ("Root", "admin"))
    )
    origin = f"https://{urlsplit(ada['link']).netloc}"
    desk = Tab(another_profile(browser, ignore_https_errors=True), ada["link"])
    phone = Tab(
        another_profile(browser, ignore_https_errors=True, **PHONE), ada["link"].replace("/#", "/mobile#")
    )
    assert send(proxied, "GET", "/", Host="evil.example")[0] == 403

    world.model.scripts["Fix add"] = story()
    os.environ.update(FELIX_HOME=str(world.root / "laptop"), FELIX_URL=origin, FELIX_TOKEN=ada["token"])
    assert "CERTIFICATE_VERIFY_FAILED" in world.cli("ticket", "list").stderr
    os.environ["SSL_CERT_FILE"] = str(world.root / "ca.pem")
    world.cli_json("ticket", "add", "Fix add", "-c", "add(2, 3) is 5")
    ran = world.cli("ticket", "run", 1)
    assert (ran.returncode, "Green." in ran.stdout) == (0, True)
    desk.sees("PR #1")
    phone.sees("PR #1")
    run = desk.opens(desk.button("History").click)
    expect(run.page.get_by_role("heading", name="What it costs")).to_be_visible()

    (world.root / "big.png").write_bytes(os.urandom(4_000_000))
    assert world.cli_json("ticket", "attach", 1, "big.png")["attachments"] == ["big.png"]
    assert "Fix add" in world.cli("report", "--ticket", 1, "-o", "-").stdout
    assert "takes the role admin" in world.cli("export", "moves", "-o", "moves.csv").stderr
    os.environ.update(FELIX_URL=root["link"], FELIX_TOKEN="")
    world.cli_json("export", "moves", "-o", "moves.csv")
    assert "in_progress,Ada" in (world.root / "moves.csv").read_text()
    assert not (world.root / "laptop/felix.duckdb").exists()
    assert felix.connect().call("show_me")["name"] == "Root"
