import base64

import pytest

from felix.demo.script import read
from felix.domain.errors import FelixError
from tests.standins.github import TOKEN
from tests.support.pictures import png
from tests.support.stories import EXPLORE, story


def test_a_file_is_previewed_imported_whole_or_not_at_all_and_only_once(quiet_world):
    world, file = quiet_world, quiet_world.root / "backlog.csv"
    world.project()
    file.write_text("id;title;depends on\n1;Later;2\n2;Sooner;\n3;;\n")
    assert "Line 4: The title is empty" in world.cli("ticket", "import", file).stderr
    file.write_text("id;title;depends on\n1;Later;2\n2;Sooner;\n")
    assert "#1 Later (after #2)" in world.cli("ticket", "import", file, "--dry-run").stdout
    assert world.call("list_tickets") == []

    assert len(world.cli_json("ticket", "import", file)) == 2
    file.write_text(f"{file.read_text()}3;Newest;1\n")
    [newest] = world.cli_json("ticket", "import", file)
    assert (newest["id"], newest["title"], newest["after"]) == (3, "Newest", [1])
    assert world.cli_json("ticket", "import", file) == []


def test_issues_come_in_by_number_or_label_once_and_their_pull_request_closes_them(world):
    world.project()
    world.github.issues = {
        n: {"title": f"Issue {n}", "body": "", "labels": ["felix"], "state": "OPEN"} for n in range(1, 106)
    }
    world.github.issues[2]["state"], world.github.issues[3]["labels"] = "CLOSED", ["other"]
    world.github.issues[7] |= {"title": "Fix add", "body": "- [x] I searched\r\n- [ ] `add(2, 3)`\r\n  is 5"}
    with pytest.raises(FelixError, match="no issue 999"):
        world.call("import_issues", numbers=[7, 999])

    [ticket] = world.cli_json("ticket", "import", "--issue", "#7")
    assert (ticket["id"], ticket["criteria"]) == (1, ["`add(2, 3)` is 5"])
    assert len(world.call("import_issues", label="felix")["tickets"]) == 102
    assert world.call("import_issues", label="felix", numbers=[7])["tickets"] == []
    world.model.scripts["Fix add"] = story()
    world.resume(ticket)
    assert "\nCloses #7\n" in world.github.pulls[0]["body"]


@pytest.mark.slow
def test_the_agent_sees_attachments_which_are_backed_up_and_never_committed(world):
    world.project()
    looks = [
        [read(".agent/context/attachments/shot.png"), read(".agent/context/attachments/log.txt")],
        *EXPLORE,
    ]
    world.ticket(story(explore=[looks]))
    (world.root / "shot.png").write_bytes(png())
    world.cli_json("ticket", "attach", 1, "shot.png", "shot.png")
    ticket = world.call(
        "attach_file",
        id=1,
        name="../../log.txt",
        content=base64.b64encode(f"It failed with {TOKEN}".encode()).decode(),
    )
    assert ticket["attachments"] == ["shot.png", "shot-2.png", "log.txt"]
    with pytest.raises(FelixError, match="from 1 to 5,000,000"):
        world.call("attach_file", id=1, name="big", content=base64.b64encode(bytes(5_000_001)).decode())
    backup = world.call("backup")["path"]
    world.cli_json("ticket", "detach", 1, "shot.png")
    world.call("restore", path=backup)

    ticket = world.resume(ticket)
    told = world.told_to_model()
    assert ('"type": "image"' in told, "It failed with [redacted]" in told, TOKEN in told) == (
        True,
        True,
        False,
    )
    assert not any("shot" in path for path in world.pushed_files(ticket))


def test_a_secret_in_an_attachment_is_masked_or_refused_whatever_its_encoding(quiet_world):
    quiet_world.project()
    quiet_world.call("add_ticket", title="Read the log")

    def attach(encoding):
        content = base64.b64encode(f"café {TOKEN}".encode(encoding)).decode()
        quiet_world.call("attach_file", id=1, name="log", content=content)
        return base64.b64decode(quiet_world.call("show_attachment", id=1, name="log")["content"])

    assert attach("latin-1") == "café [redacted]".encode("latin-1")
    with pytest.raises(FelixError, match="holds a secret"):
        attach("utf-16")
