import json
import stat
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import felix
from felix.client.connection import READING
from felix.domain.errors import FelixError
from felix.engine.commands.table import COMMANDS
from felix.home.keys import access_key
from felix.home.ownership import Ownership
from tests.support.http import send


@pytest.fixture
def post(world):
    port, key = Ownership(world.home).owner_port(), access_key(world.home)
    return lambda command, body="{}", **headers: send(
        port, "POST", f"/api/{command}", body, **{"Authorization": f"Bearer {key}", **headers}
    )


def test_every_command_needs_the_key(post):
    assert post("list_tickets") == (200, '{"result":[]}')
    for command in COMMANDS:
        assert post(command, Authorization="")[0] == post(command, Authorization="Bearer wröng")[0] == 401


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://evil.example"}, {"Origin": "null"}, {"Host": "evil.example"}]
)
def test_a_foreign_origin_or_host_is_refused_even_with_the_key(post, headers):
    assert post("list_tickets", **headers)[0] == 403


@pytest.mark.parametrize(
    ("command", "body", "message"),
    [
        ("list_tickets", "{", "not valid JSON"),
        ("list_tickets", "[]", "valid dictionary"),
        ("drop_tables", "{}", "no command"),
    ],
)
def test_a_malformed_request_gets_a_message(post, command, body, message):
    status, answer = post(command, body)
    assert (status, message in json.loads(answer)["error"]) == (400, True)


def test_an_oversized_request_is_refused_before_it_is_read(post):
    assert post("add_ticket", None, Content_Length=str(10**10))[0] == 413


def test_whatever_a_viewer_may_ask_is_asked_again_of_the_next_owner():
    viewers = {name for name, command in COMMANDS.items() if command.role == "viewer"}
    # The feed begins again by itself, and only a running board writes a report.
    assert {name for name in viewers if not name.startswith(READING)} == {"snapshot", "watch", "make_report"}


def test_a_script_that_sends_too_much_is_told_the_limit(world):
    with pytest.raises(FelixError, match="the limit is 8,388,608"):
        felix.connect().call("add_ticket", title="Long", description="x" * 9_000_000)


def test_the_address_the_key_and_the_database_are_for_their_owner_only(world):
    for name in ("owner-address", "access-key", "felix.duckdb"):
        assert stat.S_IMODE((world.home.data / name).stat().st_mode) == 0o600


def test_the_board_refuses_foreign_pages_over_http_and_websocket(quiet_world):
    port = urlsplit(quiet_world.board().link).port
    assert send(port, "GET", "/")[0] == 200
    assert send(port, "GET", "/", Host="evil.example")[0] == 403
    assert send(port, "GET", "/", Origin="http://127.0.0.1:1")[0] == 403
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{port}/ws?session_id=s_1", origin="http://evil.example", proxy=None)
