"""humanize, by Jason Moiron and its maintainers (MIT), fetched from PyPI and not kept here."""

import subprocess
import tarfile

import pytest

from felix.demo.script import proving, read, shell, tool, write
from tests.support.stories import story, turn
from tests.support.world import BIN, commit, git

pytestmark = pytest.mark.slow

SOURCE, TESTS = "src/humanize/filesize.py", "tests/test_filesize.py"


def release(version, directory):
    download = ["download", "-q", "--no-deps", "--no-binary=humanize", f"humanize=={version}"]
    subprocess.run([BIN / "uv", "tool", "run", "-q", "pip", *download], cwd=directory, check=True)
    with tarfile.open(directory / f"humanize-{version}.tar.gz") as archive:
        archive.extractall(directory, filter="data")
    return directory / f"humanize-{version}"


def test_a_real_fix_from_the_next_release_goes_red_then_green_to_a_pull_request(world):
    old, new = (release(version, world.root) for version in ("4.12.0", "4.12.1"))
    git(old, "init", "-q", "--initial-branch=main")
    commit(old, {}, "Release 4.12.0")
    git(old, "tag", "4.12.0")
    world.call("add_project", name="humanize", source=world.github.host("acme/humanize", old))

    script = story(
        explore=[
            turn(
                [tool("Grep", pattern="def naturalsize"), read(SOURCE)],
                summary="Small sizes are printed raw.",
            )
        ],
        write_tests=[
            turn(
                read(TESTS),
                write(TESTS, (new / TESTS).read_text()),
                tests=proving(f"{TESTS}::test_naturalsize"),
            )
        ],
        implement=[turn(write(SOURCE, (new / SOURCE).read_text()), shell(f"python -m pytest -q {TESTS}"))],
        review=[
            turn(
                pr_title="Show whole bytes for small float sizes",
                pr_description=(
                    "`naturalsize` truncates a size below one kilobyte, in the default and GNU styles."
                ),
            )
        ],
    )
    ticket_id = world.start(
        script,
        title="naturalsize prints fractions of a byte",
        criteria=["`naturalsize(1.123456789)` is `1 Bytes`, and `1B` in the GNU style"],
    )
    ticket = world.settled(ticket_id, seconds=240)

    assert ticket["proof"] == "proven", ticket["blocked_reason"]
    [pull] = world.github.pulls
    print(f"# {pull['title']}\n\n{pull['body']}")
    assert f"`{TESTS}::test_naturalsize` | ❌ failed | ✅ passed |" in pull["body"]
    assert world.github.git("acme/humanize", "diff", "--name-only", "main", ticket["branch"]).split() == [
        SOURCE,
        TESTS,
    ]
    assert (
        world.github.git("acme/humanize", "show", f"{ticket['branch']}:{SOURCE}")
        == (new / SOURCE).read_text().strip()
    )
