"""The whole command table, through every door, with no key and with each role that is too low."""

import functools
import json
import os
import re
from contextlib import ExitStack
from unittest import mock
from urllib.parse import urlsplit

import anyio.from_thread
import pytest
from click.testing import CliRunner
from websockets.sync.client import connect

import felix
from felix.cli.main import felix as command_line
from felix.engine.commands.table import COMMANDS
from felix.home.ownership import Ownership
from felix.mcp.tools import TOOLS
from tests.support.agents import mcp_client
from tests.support.browser import Tab
from tests.support.http import send

# Stated here a second time, so that a command cannot change its role, or arrive, unnoticed.
FOR_VIEWERS = {
    *(
        "list_tickets",
        "show_ticket",
        "show_run",
        "summarise_run",
        "show_race",
        "export_run",
        "show_attachment",
        "search_tickets",
        "list_deeds",
        "show_timeline",
        "make_report",
    ),
    *("show_diff", "show_file_diff", "list_comments", "list_lessons", "export_lessons", "list_projects"),
    *("show_project", "snapshot", "watch", "events", "count_events", "status", "show_me"),
}
FOR_ADMINS = {
    *("add_project", "edit_project", "remove_project", "set_key", "forget_key", "edit_settings"),
    *("list_people", "add_person", "set_role", "revoke_person", "query_history", "take_result"),
    *("open_unsandboxed_terminal", "backup", "restore", "start_demo", "record_ops_run"),
    *("take_issue", "take_pull", "leave_checkpoint", "tell_of_block", "import_run"),
}
# No command takes this, so one that is let in is refused for its arguments, and does nothing.
HARMLESS = {"no_such_argument": 1}


def http_door(port):
    def ask(key, command):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        status, body = send(port, "POST", f"/api/{command}", json.dumps(HARMLESS), **headers)
        error = json.loads(body)["error"]
        assert status == {"locked": 401, "forbidden": 403, "let in": 400}[verdict(error)]
        return error

    return ask


def python_door(origin):
    def ask(key, command):
        with pytest.raises(felix.FelixError) as refused:
            felix.connect(origin, key).call(command, **HARMLESS)
        return str(refused.value)

    return ask


def command_line_door(origin):
    def ask(key, command):
        with mock.patch.dict(os.environ, FELIX_URL=origin, FELIX_TOKEN=key):
            return str(CliRunner().invoke(command_line, ["call", command, json.dumps(HARMLESS)]).exception)

    return ask


def socket_door(stack, port):
    @functools.cache
    def socket():
        """Not before its turn, as the board drops a silent socket that has given no key."""
        return stack.enter_context(connect(f"ws://127.0.0.1:{port}/felix/socket", proxy=None))

    def ask(key, command):
        message = {"id": "1", "command": command, "arguments": HARMLESS} | ({"key": key} if key else {})
        socket().send(json.dumps(message))
        return json.loads(socket().recv(30))["error"]

    return ask


def widget_door(browser, origin):
    """A locked page's own message to its widget is sent again, with other content."""
    page, frames = browser.new_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.extend([frame])))
    with page.expect_request(lambda request: '"ping"' in (request.post_data or "")) as sent:
        Tab(browser, origin, page).sees("This board is locked")
    request = sent.value

    def ask(key, command):
        body = request.post_data_json
        body["message"]["content"] = {"id": "asked", "key": key, "command": command, "arguments": HARMLESS}
        frames.clear()
        page.request.post(request.url, headers=request.headers, data=body)
        while not (replies := [frame for frame in frames if '"asked"' in frame]):
            page.wait_for_timeout(2)
        return json.loads(re.search(r'"error": ?("(?:[^"\\]|\\.)*")', replies[0])[1])

    return ask


def mcp_door(stack, origin, keys):
    portal = stack.enter_context(anyio.from_thread.start_blocking_portal())
    clients = {
        key: stack.enter_context(
            portal.wrap_async_context_manager(mcp_client(FELIX_URL=origin, FELIX_TOKEN=key))
        )
        for key in keys
    }

    def ask(key, command):
        result = portal.call(clients[key].call_tool, command, HARMLESS)
        assert result.is_error
        return result.content[0].text

    return ask


def verdict(error):
    if "missing, wrong or revoked" in error or "needs your token" in error:
        return "locked"
    if "takes the role" in error:
        return "forbidden"
    return "let in" if "no_such_argument" in error or "Field required" in error else error


@pytest.mark.slow
def test_every_door_refuses_every_command_with_no_key_or_too_low_a_role(quiet_world, browser):
    world = quiet_world
    keys = {
        role: world.call("add_person", name=role.title(), role=role)["token"]
        for role in ("viewer", "member", "admin")
    }
    revoked = world.call("add_person", name="Gone", role="admin")["token"]
    world.call("revoke_person", name="gone")
    allowed = {
        "": set(),
        revoked: set(),
        keys["viewer"]: FOR_VIEWERS,
        keys["member"]: set(COMMANDS) - FOR_ADMINS,
        keys["admin"]: set(COMMANDS),
    }
    port = urlsplit(world.board().link).port
    origin = f"http://127.0.0.1:{port}"
    with ExitStack() as stack:
        doors = {
            "the board's API": http_door(port),
            "the loopback API": http_door(Ownership(world.home).owner_port()),
            "Python": python_door(origin),
            "the command line": command_line_door(origin),
            "the socket": socket_door(stack, port),
            "the widget": widget_door(browser, origin),
            "MCP": mcp_door(stack, origin, filter(None, allowed)),
        }
        for name, ask in doors.items():
            for key, may in allowed.items():
                if name == "MCP" and not key:
                    continue
                for command in COMMANDS:
                    expected = "let in" if command in may else "forbidden" if may else "locked"
                    if name == "MCP" and command not in TOOLS:
                        expected = f"There is no tool named {command!r}."
                    assert verdict(ask(key, command)) == expected, (name, command)

    with mock.patch.dict(os.environ, FELIX_URL=origin):
        assert "needs your token" in world.cli("mcp").stderr


def test_the_roles_are_the_documented_ones():
    assert {name for name, command in COMMANDS.items() if command.role == "viewer"} == FOR_VIEWERS
    assert {name for name, command in COMMANDS.items() if command.role == "admin"} == FOR_ADMINS
