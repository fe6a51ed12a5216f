"""Tokens, who did what, and edits that meet."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

import felix
from felix import history
from felix.client.shared import read_only_while
from felix.domain.errors import FelixError, Forbidden, Locked
from felix.engine.commands.table import COMMANDS
from felix.home.ownership import Ownership
from tests.support.http import send


def test_a_token_is_stored_hashed_masked_in_text_and_stays_revoked_after_a_restore(world):
    world.project()
    token = world.cli_json("people", "add", "Ada  Lovelace")["token"]
    ada, stored = felix.connect(token=token), world.home.file("people.json")
    assert token[6:] not in stored.read_text()
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600
    assert ada.call("show_me") == {"name": "Ada Lovelace", "role": "member"}
    assert ada.call("add_ticket", title=f"My token is {token}")["title"] == "My token is [redacted]"
    assert ada.call("status")["keys"]["anthropic"]["ends_with"] == ""

    world.cli_json("people", "role", "ada lovelace", "viewer")
    with pytest.raises(Forbidden, match="takes the role member, and Ada Lovelace has the role viewer"):
        ada.call("add_ticket", title="No")
    backup = world.call("backup")["path"]
    world.cli_json("people", "revoke", "Ada Lovelace")
    world.call("restore", path=backup)
    with pytest.raises(Locked):
        ada.call("list_tickets")


@pytest.mark.parametrize("name", ["", "Felix", "OWNER", "ada", "x" * 41, "a\x1b[2J"])
def test_a_name_that_could_pass_for_another_is_refused(quiet_world, name):
    quiet_world.call("add_person", name="Ada")
    with pytest.raises(FelixError, match="name"):
        quiet_world.call("add_person", name=name)
    assert len(quiet_world.call("list_people")) == 1


def test_nobody_overwrites_another_persons_edit_unseen_and_the_history_keeps_the_old_text(world):
    world.project()
    ada, bo = (felix.connect(token=world.call("add_person", name=name)["token"]) for name in ("Ada", "Bo"))
    ada.call("add_ticket", title="Fix add", description="First.")
    ada.call("edit_ticket", id=1, description="Ada's.", revision=1)
    with pytest.raises(FelixError, match="edited elsewhere"):
        bo.call("edit_ticket", id=1, description="Bo's.", revision=1)
    with pytest.raises(FelixError, match=r"Ada last changed the description.*revision 2"):
        bo.call("edit_ticket", id=1, description="Bo's.")
    ada.call("edit_ticket", id=1, description="Ada's again.")
    bo.call("edit_ticket", id=1, title="Fix addition")
    bo.call("edit_ticket", id=1, description="Bo's.", revision=4)
    bo.call("move_ticket", id=1, column="todo")
    world.call("cancel_ticket", id=1)

    assert [(each["actor"], each["text"], each["replaced"]) for each in ada.call("list_deeds", id=1)] == [
        ("Ada", "added it to Backlog", None),
        ("Ada", "changed the description", "First."),
        ("Ada", "changed the description", "Ada's."),
        ("Bo", "changed the title", "Fix add"),
        ("Bo", "changed the description", "Ada's again."),
        ("Bo", "moved it from Backlog to To Do", None),
        ("owner", "moved it from To Do to Done", None),
        ("owner", "cancelled it", None),
    ]
    assert "Bo     changed the title" in world.cli("ticket", "history", 1).stdout


def test_the_openapi_description_is_valid_whole_and_true_of_real_answers(world):
    world.project()
    described = json.loads(send(Ownership(world.home).owner_port(), "GET", "/api/openapi.json")[1])
    validate(described)
    assert set(described["paths"]) == {f"/api/{name}" for name in COMMANDS}
    for name, arguments in {
        "add_ticket": {"title": "Fix add", "labels": ["bug"]},
        "move_tickets": {"ids": [1], "column": "todo"},
        "list_tickets": {},
        "list_projects": {},
        "search_tickets": {"text": "add"},
    }.items():
        operation = described["paths"][f"/api/{name}"]["post"]
        answer = {"result": world.call(name, **arguments)}
        for part, value in ((operation["requestBody"], arguments), (operation["responses"]["200"], answer)):
            OAS31Validator(described | part["content"]["application/json"]["schema"]).validate(value)


def test_an_open_notebooks_cells_read_nothing_once_its_visitor_is_not_welcome(world):
    welcome = [True]

    def cells():
        read_only_while(lambda: welcome[0])
        assert history.tickets().is_empty()
        welcome[0] = False
        with pytest.raises(Locked):
            history.tickets()

    with ThreadPoolExecutor(1) as tab:
        tab.submit(cells).result()
    assert history.tickets().is_empty()
