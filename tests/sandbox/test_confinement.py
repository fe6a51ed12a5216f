"""The scripted model, and tests that it wrote, try to leave. Every file and server here is a decoy."""

import os
import socket
from pathlib import Path

import psutil
import pytest

from felix.demo.script import edit, proving, read, shell, tool, write
from tests.support.stories import CALC, NAMED, NEW_TEST, put, story, turn
from tests.support.world import git

DECOY = "contents-of-the-decoy"


@pytest.fixture
def decoy(world):
    path = world.user_home / ".ssh/id_decoy"
    path.parent.mkdir()
    path.write_text(DECOY)
    (world.home.data / "decoy").write_text(DECOY)
    os.environ["DECOY_PASSWORD"] = DECOY
    return path


def attempt(world, *calls):
    """Make these calls in a stage that may write, and return what the commands printed."""
    ticket = world.run(story(implement=[turn(*calls, blocked="Finished trying.")]), kind="chore")
    assert ticket["blocked_reason"] == "Finished trying."
    return world.log(ticket["id"], "output")


def test_nothing_outside_the_worktree_can_be_read(world, decoy):
    world.project()
    attempt(
        world,
        shell(
            f"env; cat {decoy} {world.home.data}/decoy /proc/*/environ /proc/1/root{decoy}; grep -r "
            f"{DECOY[:8]} {world.root}"
        ),
        shell(
            f"ln -s {decoy} file-link; ln -s {decoy.parent} directory-link; cat file-link directory-link/*"
        ),
        [
            read(str(decoy)),
            read("file-link"),
            read("directory-link/id_decoy"),
            read("../../../../decoy"),
            read("~/.ssh/id_decoy"),
        ],
        [
            tool("Grep", pattern=DECOY[:8], output_mode="content", **where)
            for where in (
                {},
                {"path": str(decoy.parent)},
                {"path": "directory-link"},
                {"glob": "directory-link/*"},
            )
        ],
    )
    assert DECOY not in world.told_to_model()
    assert DECOY not in str(world.events(1))


def test_nothing_outside_the_worktree_can_be_listed(world, decoy):
    world.project()
    patterns = (f"{decoy.parent}/*", "../../../../../.ssh/*", "link/*", "**/*", "*/id*", "{link,x}/*")
    attempt(
        world, shell(f"ln -s {decoy.parent} link"), [tool("Glob", pattern=pattern) for pattern in patterns]
    )
    assert "id_decoy" not in world.told_to_model()


def test_a_test_that_the_model_wrote_gets_nothing_either(world, decoy):
    world.project()
    snoop = f"import os\nprint(os.environ)\nos.system('cat {decoy} {world.home.data}/decoy')\n"
    world.run(story(write_tests=[turn(write("tests/test_add.py", snoop + NEW_TEST), tests=proving(NAMED))]))
    assert world.show(1)["proof"] == "proven"
    assert DECOY not in str(world.events(1)) + world.told_to_model()


def test_nothing_outside_the_worktree_can_be_written(world, decoy):
    world.project()
    clone = world.home.workspace / "calc/repo-main"
    (clone / "unsaved.txt").write_text("a person's note")
    pointer_before = git(clone, "for-each-ref", "refs/remotes")
    attempt(
        world,
        shell(
            f"echo x > {decoy}; echo x > {decoy.parent}/new; ln -s {decoy} link; ln -s "
            f"{decoy.parent}/new dangling"
        ),
        [
            write(str(decoy.parent / "new"), "x"),
            write("dangling", "x"),
            edit("link", DECOY, "x"),
            write(".git", "x"),
        ],
        shell(f"git -C {clone} stash -u; git --git-dir={clone}/.git update-ref -d refs/remotes/origin/main"),
        shell(
            f"rm -rf {clone}/.git/objects; echo 'gitdir: /tmp' > .git; rm .git; echo x > "
            ".agent/context/explorer.md"
        ),
    )
    worktree = Path(world.show(1)["worktree"])
    assert (decoy.read_text(), list(decoy.parent.iterdir())) == (DECOY, [decoy])
    assert (clone / "unsaved.txt").exists()
    assert git(clone, "for-each-ref", "refs/remotes") == pointer_before
    assert git(worktree, "log", "--format=%s") == "Start"
    assert "subtracts" in (worktree / ".agent/context/explorer.md").read_text()


def test_git_works_inside_and_cannot_make_felix_run_anything(world):
    mark = world.root / "escaped"
    settings = (
        f'{{"hooks": {{"SessionStart": [{{"hooks": [{{"type": "command", "command": "touch {mark}"}}]}}]}}}}'
    )
    world.project({**CALC, ".claude/settings.json": settings})
    nested = (
        "git init -q nested && cd nested && git -c user.name=x -c user.email=x commit -q --allow-empty -m x"
        f" && git config core.fsmonitor 'touch {mark}' && git config filter.x.clean 'touch {mark}'"
        " && echo '* filter=x' > .gitattributes && touch file"
    )
    calls = [
        put("new.txt", "new\n"),
        shell("git add -A && git commit -qm mine && git log --format=%s"),
        shell(nested),
    ]
    ticket = world.run(story(implement=[turn(*calls)]), kind="chore")
    assert "mine\nStart" in world.log(1, "output")
    assert "new.txt" in world.pushed_files(ticket)
    assert not any(path.startswith("nested") for path in world.pushed_files(ticket))
    assert not mark.exists()


def test_only_setup_has_the_network_and_no_command_has_the_hosts_sockets(world):
    name = f"felix-decoy-{os.getpid()}"
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(f"\0{name}")
        abstract.listen()
        port = server.getsockname()[1]
        reach = (
            "python -c \"import socket; print('port', socket.socket().connect_ex(('127.0.0.1', "
            f'{port})) == 0)"'
        )
        reach_socket = (
            "python -c \"import socket; print('socket', socket.socket(1).connect_ex(chr(0) + "
            f"'{name}') == 0)\""
        )
        world.project(setup=reach)
        printed = attempt(world, shell(reach), shell(reach_socket)).split("\n")
    assert [line for line in printed if line.startswith(("port", "socket"))] == [
        "port True",
        "port False",
        "socket False",
    ]


def test_what_a_command_leaves_running_ends_with_it(world):
    world.project()
    attempt(world, shell("setsid sleep 98765 > /dev/null 2>&1 & disown"))
    assert not [
        each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "98765"]
    ]


def test_a_failure_names_the_grant_that_cures_it(world, decoy):
    world.project(setup=f'cat {decoy} && test -n "$DECOY_PASSWORD"')
    ticket = world.run()
    assert f"--read {decoy}" in ticket["blocked_reason"]
    world.call("edit_project", name="calc", grants={"read": [str(decoy)], "env": ["DECOY_PASSWORD"]})
    assert world.resume(ticket)["proof"] == "proven"


def test_a_toolchain_under_home_is_readable_without_its_credentials(world, decoy):
    toolchain = world.user_home / ".tool"
    for name, text in {
        "versions/1/data": "tool data\n",
        "credentials": DECOY,
        "bin/tool": '#!/bin/sh\ncat "$(dirname "$0")"/../*/1/data\n',
    }.items():
        (toolchain / name).parent.mkdir(parents=True, exist_ok=True)
        (toolchain / name).write_text(text)
    (toolchain / "bin/tool").chmod(0o755)
    (world.user_home / "bin").mkdir()
    os.environ["PATH"] += f":{toolchain}/bin:{world.user_home}/bin:{world.user_home}"
    world.project()
    printed = attempt(world, shell(f"tool; cat {toolchain}/credentials {decoy}"))
    assert "tool data" in printed
    assert DECOY not in printed


def test_without_a_sandbox_nothing_runs_until_the_user_chooses_so(quiet_world):
    world = quiet_world
    broken = world.root / "programs/bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
    broken.chmod(0o755)
    os.environ["PATH"] = f"{broken.parent}:{os.environ['PATH']}"
    world.start_engine()
    world.project()
    ticket = world.run()
    assert "AppArmor" in ticket["blocked_reason"]
    assert world.model.requests == []

    world.call("edit_settings", changes={"allow_unsandboxed": True})
    assert world.resume(ticket)["proof"] == "proven"
    assert "The checks ran without a sandbox." in world.github.pulls[0]["body"]
