import base64

from tests.standins.reviews import finished_job
from tests.support.world import SLUG

LOG = "collected 3 items\nE   assert 4 == 5\n##[error]Process completed with exit code 1.\n"


def test_a_failure_on_the_branch_becomes_one_ticket_until_that_check_has_passed(world):
    world.project()

    def finish(conclusion, **job):
        world.github.checks.setdefault(world.github.tip(SLUG, "main"), []).append(
            finished_job(world.github, conclusion, LOG, **job)
        )
        world.call("check_pulls")
        return [(each["title"], each["column"], each["attachments"]) for each in world.call("list_tickets")]

    assert finish("FAILURE") == []
    assert world.cli("project", "edit", "calc", "--ticket-on-failure").returncode == 0
    assert finish("FAILURE", name="felix", event="issues") == [
        ("Fix test (3.12) on main", "todo", ["test-3-12.log"])
    ]
    assert b"assert 4 == 5" in base64.b64decode(
        world.call("show_attachment", id=1, name="test-3-12.log")["content"]
    )
    assert finish("TIMED_OUT", name="lint") == [
        ("Fix test (3.12) on main", "todo", ["test-3-12.log", "lint.log"])
    ]

    world.call("delete_tickets", ids=[1])
    world.push({"one": "1"})
    assert finish("CANCELLED", name="docs") == finish("FAILURE") == []
    world.push({"two": "2"})
    assert finish("SUCCESS") == finish("FAILURE", name="lint") == []
    world.push({"three": "3"})
    assert len(finish("FAILURE")) == 1 and world.model.requests == []
