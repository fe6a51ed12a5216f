"""Backups, the doctor, and a disk that fills."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from felix.demo.script import proving, shell
from felix.domain.events import EventKind
from felix.store.database import SETTLED_CACHE_BYTES, SETTLED_LOG_BYTES
from tests.support.stories import APPROVE, FIXED, IDLE, NAMED, WRITE_TESTS, put, story, turn
from tests.support.world import PROJECT_ROOT, wait_for


@pytest.mark.slow
def test_backup_and_restore_work_while_the_board_runs_a_ticket(quiet_world):
    world = quiet_world
    world.project()
    world.board()
    world.start(story(implement=[turn(put("calc.py", FIXED), shell("echo started; sleep 600"))]))
    wait_for(lambda: "started" in world.log(1, "output"))
    backup = world.cli_json("backup", "felix.zip")["path"]
    assert world.show(1)["activity"] == "running"
    world.ticket(title="After the backup")

    world.model.scripts["Fix add"] = story()
    restored = world.cli_json("restore", backup)
    assert [ticket["title"] for ticket in world.call("list_tickets")] == ["Fix add"]
    assert (world.settled(1)["proof"], len(world.prompts("write-tests"))) == ("proven", 1)
    assert world.cli_json("restore", restored["replaced"])["tickets"] == 2


@pytest.mark.slow
def test_a_backup_restores_tickets_and_their_saved_work_on_an_empty_machine(quiet_world):
    world = quiet_world
    world.project()
    tests = turn(put("calc.py", "# Not on the old code.\n"), *WRITE_TESTS[:-1], tests=proving(NAMED))
    fix = turn(put("calc.py", FIXED))
    objection = turn(findings=[{"severity": "blocker", "text": "Look again."}])
    script = story(
        write_tests=[tests],
        implement=[fix, turn(put("late.py", "LATE = 1\n"), blocked="Sure?"), IDLE],
        review=[objection, APPROVE],
    )
    world.cli("ticket", "run", world.ticket(script))
    before = world.show(1)
    Path(world.call("take_over", id=1)["worktree"], "mine.py").write_text("MINE = 1\n")
    log = world.events(1)
    world.cli_json("backup", "felix.zip")
    shutil.rmtree(world.home.data)

    world.cli_json("restore", "felix.zip")
    assert (world.show(1), world.events(1)) == (before | {"worktree": None}, log)
    [ticket] = world.cli_json("ticket", "run", 1)
    assert (world.pushed(ticket, "calc.py"), len(world.prompts("write-tests"))) == (FIXED.strip(), 1)
    assert (world.pushed(ticket, "late.py"), world.pushed(ticket, "mine.py")) == ("LATE = 1", "MINE = 1")


@pytest.mark.parametrize("damage", ["not a zip", "no database", "cut short", "bad database"])
def test_a_damaged_backup_is_refused_and_nothing_changes(quiet_world, damage):
    world = quiet_world
    world.project()
    world.ticket()
    path = world.root / "felix.zip"
    world.cli_json("backup", path)
    assert "exists already" in world.cli("backup", path).stderr
    path.write_bytes(path.read_bytes()[:2000] if damage == "cut short" else b"hello")
    if "database" in damage:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("felix.duckdb" if damage == "bad database" else "other", "hello" * 5000)
    run = world.cli("restore", path)
    assert (run.returncode, "Traceback" in run.stderr, world.show(1)["title"]) == (1, False, "Fix add")


def test_a_quiet_board_empties_a_large_log_into_the_database(world, monkeypatch):
    monkeypatch.setattr("felix.engine.journal.QUIET_SECONDS", 0.1)
    world.project()
    engine, log = world.connection.engine, Path(f"{world.home.database}.wal")
    ticket = engine.store.tickets.get(world.ticket())
    for number in range(2000):
        engine.journal.add(ticket, EventKind.OUTPUT, f"{number:01000}")
    engine.journal.flush()

    def is_emptied():
        with engine.store.database.lock:  # Emptying deletes the file.
            return not log.exists() or log.stat().st_size < SETTLED_LOG_BYTES

    wait_for(is_emptied)
    assert world.call("count_events", ticket_id=1, only={}) == 2000


def test_a_quiet_board_forgets_the_blocks_that_it_read_and_can_read_them_again(quiet_world, monkeypatch):
    monkeypatch.setattr("felix.engine.journal.QUIET_SECONDS", 0.1)
    quiet_world.start_engine()
    database = quiet_world.connection.engine.store.database
    cached = "SELECT memory_usage_bytes FROM duckdb_memory() WHERE tag = 'BASE_TABLE'"
    database.execute("CREATE TABLE noise AS SELECT hash(range) AS n FROM range(4_000_000); CHECKPOINT")
    for _ in range(2):
        with database.lock:
            assert database.value("SELECT count(DISTINCT n) FROM noise") == 4_000_000
            assert database.value(cached) > SETTLED_CACHE_BYTES
        wait_for(lambda: database.value(cached) < SETTLED_CACHE_BYTES)


@pytest.mark.slow
def test_the_doctor_finds_nothing_wrong_with_a_sound_machine(quiet_world):
    quiet_world.project()
    run = quiet_world.cli("doctor")
    assert [line for line in run.stdout.splitlines() if line.startswith("FAIL") and "disk" not in line] == []
    assert "can push to acme/calc" in run.stdout


def test_the_doctor_gives_each_fault_its_remedy(quiet_world):
    world = quiet_world
    world.project()
    world.home.database.write_text("damaged" * 1000)
    world.home.database.chmod(0o644)
    os.environ.update(ANTHROPIC_API_KEY="wrong-key", GITHUB_TOKEN="wrong-token", PATH="/nowhere")
    run = world.cli("doctor")
    assert (run.returncode, run.stderr) == (1, "")
    for remedy in (
        "Install git",
        "felix keys set anthropic",
        "felix keys set github",
        "chmod",
        "felix restore FILE",
    ):
        assert remedy in run.stdout


FILLS_THE_DISK = """
import os, pathlib, shutil, felix
from felix.client.connection import Connection, Duty
from felix.home.paths import Home

with Connection(Home.locate(), Duty.BOARD) as board:
    board.call("add_project", name="calc", source=os.environ["SOURCE"], setup="")
    ballast = pathlib.Path(os.environ["FELIX_HOME"], "ballast")
    ballast.write_bytes(bytes(shutil.disk_usage(ballast.parent).free - 1_000_000))
    stored = []
    try:
        while True:
            stored.append(board.call("add_ticket", title="x", description=os.urandom(50_000).hex())["id"])
    except felix.FelixError as error:
        print(error)
    ballast.unlink()
    stored.append(board.call("add_ticket", title="With room again")["id"])
assert len(stored) > 2
assert [ticket["id"] for ticket in felix.connect().call("list_tickets")] == stored
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The small disk is a tmpfs.")
def test_a_full_disk_gives_a_clear_error_and_the_database_is_whole_afterwards(quiet_world):
    home = quiet_world.home.data
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(32 * 1024**2), "--tmpfs", home]
    env = os.environ | {"SOURCE": str(quiet_world.checkout())}
    run = subprocess.run(
        [*small_disk, sys.executable, "-c", FILLS_THE_DISK],
        env=env,
        cwd=PROJECT_ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert "No space left on device" in run.stdout
