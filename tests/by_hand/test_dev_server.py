"""A ticket's dev server runs in its sandbox, on a port of its own."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from felix.demo.script import Wait
from felix.domain.errors import FelixError
from tests.support.http import send
from tests.support.stories import CALC, EXPLORE, revision, story, turn

ASKS = turn(blocked="Which?")


def get(url, path="/calc.py"):
    return send(urlsplit(url).port, "GET", path)


@pytest.mark.slow
def test_two_tickets_serve_their_own_code_from_one_fixed_port_and_stop_with_their_cards(world):
    world.project(dev="echo rows > db.sqlite3; exec python -m http.server 8000")
    fixed, other = world.run(), world.run(story(explore=[ASKS, [Wait(lambda: False)]]), title="Other")
    urls = [world.cli_json("ticket", "dev", each["id"])["dev_url"] for each in (fixed, other)]
    assert ["a + b" in get(url)[1] for url in urls] == [True, False]
    assert world.call("start_dev_server", id=1)["dev_url"] == urls[0]

    world.call("move_ticket", id=1, column="done")
    world.call("resume_ticket", id=2)
    ticket = world.when(2, dev_url=None, activity="running")
    for url in urls:
        with pytest.raises(ConnectionError):
            get(url)
    assert "kept out of the change: db.sqlite3" in ticket["notice"]
    assert not (Path(ticket["worktree"]) / "db.sqlite3").exists()
    with pytest.raises(FelixError, match="is running"):
        world.call("start_dev_server", id=2)


@pytest.mark.parametrize("network", [False, True])
def test_it_is_detected_given_its_port_and_leaves_a_persons_files_alone(world, network):
    world.project({"index.html": "<h1>Shop</h1>"}, test=None, grants={"network": network})
    worktree = Path(world.run(story(explore=[ASKS, EXPLORE]))["worktree"])
    url = world.call("start_dev_server", id=1)["dev_url"]
    world.call("take_over", id=1)
    (worktree / "new.html").write_text("New")
    assert (get(url, "/")[1], get(url, "/new.html")[1]) == ("<h1>Shop</h1>", "New")
    assert world.call("stop_dev_server", id=1)["dev_url"] is None
    assert (worktree / "new.html").exists()


@pytest.mark.slow
def test_after_a_revision_the_card_says_what_became_of_files_that_a_person_left_in_the_worktree(world):
    world.project(dev="exec python -m http.server $PORT")
    worktree = Path(world.run()["worktree"])
    (worktree / "NOTES").write_text("Before the server.\n")
    world.call("start_dev_server", id=1)
    (worktree / "mine.md").write_text("Beside it.\n")
    world.script("revise", revision())
    world.call("revise_ticket", id=1, request="Look again.")
    ticket = world.settled(1)

    kept = re.search(r"moved to (\S+) and kept", ticket["notice"])[1]
    assert Path(kept, "mine.md").read_text() == "Beside it.\n"
    assert "has gained changes that others made to NOTES." in ticket["notice"]
    assert ticket["evidence"]["disclosures"] == ["A person changed these by hand, before the checks: NOTES."]


@pytest.mark.slow
def test_a_card_that_blocks_again_still_says_where_the_servers_files_went(world):
    world.project(dev="echo rows > db.sqlite3; exec python -m http.server $PORT")
    ticket = world.run(story(explore=[ASKS, ASKS]))
    world.call("start_dev_server", id=1)
    ticket = world.resume(ticket)
    assert (ticket["column"], "kept out of the change: db.sqlite3" in ticket["notice"]) == ("blocked", True)


def test_a_server_that_is_missing_or_fails_says_why(world):
    world.project()
    world.run(story(explore=[ASKS]))
    with pytest.raises(FelixError, match="has no dev server"):
        world.call("start_dev_server", id=1)
    world.cli_json("project", "edit", "calc", "--dev", "python -m no_such_server")
    with pytest.raises(FelixError, match=r"(?s)exited with status 1.*No module named no_such_server"):
        world.call("start_dev_server", id=1)
    assert world.show(1)["dev_url"] is None


@pytest.mark.slow
def test_it_gives_away_no_secret_and_what_changes_beside_it_is_disclosed(world):
    (dotenv := world.user_home / ".env").write_text("DB_PASSWORD=hunter2-hunter2\n")
    world.project(CALC | {"index.html": "Shop"}, grants={"copies": [str(dotenv)]})
    ticket = world.run(story(explore=[ASKS, EXPLORE]))
    url = world.call("start_dev_server", id=1)["dev_url"]
    assert (get(url, "/"), get(url, "/.env")[0]) == ((200, "Shop"), 404)
    assert send(urlsplit(url).port, "GET", "/", Host="localhost.example.com")[0] == 403

    Path(ticket["worktree"], "index.html").write_text("Generated")
    world.resume(ticket)
    assert "while a dev server ran, and not by the agent: index.html" in world.github.pulls[0]["body"]
