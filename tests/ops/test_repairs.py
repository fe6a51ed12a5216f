"""Things that the tests really break, and a scripted model repairs."""

import json
import os
import re
import shutil
import signal
import socketserver
import stat
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import pytest

from felix import history
from felix.demo.model import KEY
from felix.demo.script import Failure, Wait, shell
from felix.ops import snapshots
from tests.support.http import send
from tests.support.machine import PROBLEM
from tests.support.world import BIN, free_port, wait_for

BAD = '{"port": 80,, "password": "hunter2-very-secret"}\n'
GOOD = '{"port": 80, "password": "hunter2-very-secret"}\n'
SERVER = (
    "import os, runpy; open('server.pid', 'w').write(str(os.getpid())); runpy.run_module('http.server', "
    "run_name='__main__')"
)


@pytest.fixture
def config(machine):
    (path := machine.directory / "config.json").write_text(BAD)
    path.chmod(0o640)
    return path


def bad_config(machine, *fixes, **more):
    fixes = fixes or ["sed -i 's/,,/,/' config.json"]
    machine.script(
        **{
            "look": "cat config.json",
            "sees": '"port": 80,,',
            "probes": ["! grep -q ,, config.json"],
            "fixes": fixes,
        }
        | more
    )


@pytest.fixture
def site(machine):
    """A site that is not being served. Whatever serves it by the end is stopped, by the id that it wrote."""
    (machine.directory / "index.html").write_text("The shop")
    (machine.directory / "serve.py").write_text(SERVER)
    port = free_port()
    yield (
        port,
        f"curl -fsS -m 5 http://127.0.0.1:{port}/",
        f"setsid -f python serve.py --bind 127.0.0.1 {port} > server.log 2>&1",
    )
    with suppress(FileNotFoundError, ProcessLookupError):
        os.kill(int((machine.directory / "server.pid").read_text()), signal.SIGTERM)


def test_a_bad_config_is_fixed_verified_explained_and_undone_and_its_secret_stays_here(machine, config):
    bad_config(machine)
    status, record = machine.repair("--yes")
    assert (status, record["verdict"], config.read_text()) == (0, "fixed", GOOD)
    assert [(probe["before"], probe["after"]) for probe in record["probes"]] == [(False, True)]
    assert '"port": 80,,' in machine.said
    assert '$ cat config.json\n"port": 80,,' in machine.felix("explain", record["id"]).stdout
    assert f"felix undo {record['id']}" in machine.felix("last").stdout
    assert [each["decision"] for each in json.loads(machine.felix("replay", "--json").stdout)] == [
        "runs",
        "asks",
    ]

    [run] = history.runs().to_dicts()
    assert (run["outcome"], run["title"], run["cost_usd"]) == (
        "ops",
        PROBLEM,
        pytest.approx(record["cost_usd"]),
    )
    assert history.stages()["stage"].to_list() == ["diagnose", "fix", "verify"]
    assert machine.world.call("list_tickets") == []
    seen = (
        machine.world.told_to_model()
        + machine.said
        + machine.world.log(run["ticket_id"])
        + json.dumps(record)
    )
    assert "hunter2" not in seen

    config.write_text("Edited since.")
    refused = machine.felix("undo")
    assert (refused.returncode, config.read_text()) == (1, "Edited since.")
    assert "config.json has changed since" in refused.stderr
    config.write_text(GOOD)
    assert machine.felix("undo").returncode == 0
    assert (config.read_text(), stat.S_IMODE(config.stat().st_mode)) == (BAD, 0o640)
    assert "nothing to undo" in machine.felix("undo").stderr


@pytest.mark.slow
def test_removing_a_hard_link_says_beforehand_that_undo_gives_only_a_copy(machine):
    (lock := machine.directory / "app.lock").write_text("stale\n")
    (machine.directory / "twin").hardlink_to(lock)
    machine.script(look="cat app.lock", sees="stale", probes=["test ! -e app.lock"], fixes=["rm app.lock"])
    assert machine.repair("--yes")[0] == 0
    assert 0 < machine.said.find("only a copy comes back") < machine.said.index("$ rm app.lock")
    assert (machine.felix("undo").returncode, lock.read_text(), lock.stat().st_nlink) == (0, "stale\n", 1)


@pytest.mark.slow
def test_wrong_permissions_take_only_apply_and_are_undone_whatever_the_content_is_by_then(machine):
    (script := machine.directory / "deploy.sh").write_text("#!/bin/sh\n")
    script.chmod(0o644)
    machine.script(
        look="ls -l deploy.sh", sees="-rw-r--r--", probes=["test -x deploy.sh"], fixes=["chmod u+x deploy.sh"]
    )
    assert (machine.repair()[0], os.access(script, os.X_OK)) == (6, False)
    assert not machine.world.prompts("fix")
    machine.script(
        look="ls -l deploy.sh", sees="-rw-r--r--", probes=["test -x deploy.sh"], fixes=["chmod u+x deploy.sh"]
    )
    assert (machine.repair("--apply")[0], os.access(script, os.X_OK)) == (0, True)
    script.write_text("Edited since.")
    assert machine.felix("undo").returncode == 0
    assert (stat.S_IMODE(script.stat().st_mode), script.read_text()) == (0o644, "Edited since.")


@pytest.mark.slow
def test_a_stopped_service_is_started_once_the_user_agrees_and_outlives_felix(machine, site):
    port, probe, start = site
    machine.world.project()
    bug = {"project": "calc", "title": "The server exits on start", "description": "See the log."}
    machine.script(look=probe, sees="Failed to connect", probes=[probe], fixes=[start], bug=bug)
    status, screen = machine.repair_at_terminal(
        "--yes", answers=[("Run it? [y/N]", "y"), ("File a ticket? [y/N]", "y")]
    )
    assert (status, send(port, "GET", "/")) == (0, (200, "The shop"))
    assert screen.index("It cannot be undone") < screen.index("Run it?")
    assert [ticket["title"] for ticket in machine.world.call("list_tickets")] == [bug["title"]]


@pytest.mark.slow
def test_a_taken_port_is_freed_by_ending_the_process_that_has_it(machine, site):
    port, fetch, start = site
    squatter = machine.world.spawn("python", "-u", "-m", "http.server", "--bind", "127.0.0.1", port)
    wait_for(lambda: "Serving" in squatter.output())
    look = f"curl -s http://127.0.0.1:{port}/ | grep -m1 title"
    machine.script(
        look=look,
        sees="Directory listing",
        probes=[f"{fetch} | grep -q 'The shop'"],
        fixes=[f"kill {squatter.pid}", start],
    )
    status, screen = machine.repair_at_terminal(answers=[("Run it? [y/N]", "y")] * 2)
    assert (status, squatter.poll(), send(port, "GET", "/")[1]) == (0, -signal.SIGTERM, "The shop")
    assert "It cannot be undone: ends a process." in screen


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It mounts a tmpfs in a namespace of its own.")
def test_a_full_disk_that_holds_felixs_own_data_is_freed_and_the_run_is_undone_from_another(machine):
    small = machine.directory / "small"
    small.mkdir()
    probe = "df -P small | awk 'NR==2 && $5+0 >= 90 {exit 1}'"
    machine.script(
        look="df -P small", sees="100%", probes=[probe], fixes=["rm small/app.log"], tries=["du -a small"]
    )
    story = f"""
        felix ticket list; head -c 100M /dev/urandom > small/app.log; sha256sum small/app.log > sums
        felix '{PROBLEM}' --yes; echo "status $?"; test -e small/app.log || echo freed
        felix last | head -3; felix export runs -o runs.csv
        head -c 1M /dev/zero > small/other; felix undo; echo "no room: $?"; ls -A small
        rm -r small/other small/home/*; felix undo; sha256sum -c sums
    """
    mount = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--size",
        "20000000",
        "--tmpfs",
        str(small),
        "--chdir",
        str(machine.directory),
    ]
    run = subprocess.run(
        [*mount, "bash", "-c", story],
        env=os.environ | {"FELIX_HOME": str(small / "home")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
        check=False,
    )
    for expected in (
        "status 0\nfreed",
        "Verdict: Fixed.",
        "No space left on device.\n",
        "no room: 1\nhome\nother\n",
        "small/app.log: OK",
    ):
        assert expected in run.stdout, run.stdout
    assert ",ops," in (machine.directory / "runs.csv").read_text()


@pytest.mark.slow
def test_freeing_space_with_no_other_volume_says_that_it_cannot_be_undone_before_it_asks(machine):
    (log := machine.directory / "app.log").write_bytes(bytes(2_000_000))
    machine.script(look="ls", sees="app.log", probes=["test ! -e app.log"], fixes=["rm app.log"])
    status, screen = machine.repair_at_terminal(answers=[("Run it? [y/N]", "")])
    assert (status, log.exists()) == (6, True)
    assert "It cannot be undone: a copy on the same disk would free nothing" in screen


@pytest.fixture
def engine(machine):
    """A stand-in for Docker's socket, with one container."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            action = self.path.partition("?")[0].rpartition("/")[2]
            if action in ("start", "stop"):
                server.is_running = action == "start"
            state = {"Running": server.is_running, "Status": "running" if server.is_running else "exited"}
            body = (
                b""
                if action != "json"
                else json.dumps({"Id": "abc", "Name": "/web", "State": state, "Config": {}}).encode()
            )
            self.send_response(204 if self.command == "POST" else 200)
            for name, value in {
                "Api-Version": "1.44",
                "Content-Type": "application/json",
                "Content-Length": len(body),
            }.items():
                self.send_header(name, value)
            self.end_headers()
            if body:
                self.wfile.write(body)

        do_GET = do_HEAD = do_POST = answer

        def log_message(self, *_):
            pass

    with (
        tempfile.TemporaryDirectory() as short,
        socketserver.ThreadingUnixStreamServer(f"{short}/docker.sock", Handler) as server,
    ):
        os.environ["DOCKER_HOST"], server.is_running = f"unix://{short}/docker.sock", False
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_the_real_docker_cli_starts_a_stopped_container_and_undo_stops_it(machine, engine, outside):
    if not (docker := shutil.which("docker", path=outside["PATH"])):
        pytest.skip("There is no Docker CLI, and its packages would start an engine.")
    (programs := machine.world.root / "programs").mkdir()
    (programs / "docker").symlink_to(docker)
    os.environ["PATH"] += f":{programs}"
    probe = "docker inspect -f '{{.State.Running}}' web | grep -q true"
    machine.script(
        look="docker inspect -f '{{.State.Status}}' web",
        sees="exited",
        probes=[probe],
        fixes=["docker start web"],
    )
    assert (machine.repair("--apply")[0], engine.is_running) == (0, True)
    assert (machine.felix("undo").returncode, engine.is_running) == (0, False)


@pytest.mark.slow
def test_the_verdict_is_the_probes_whatever_the_model_says(machine, config):
    bad_config(machine, "touch notes.txt")
    status, record = machine.repair("--yes")
    assert (status, record["verdict"], record["summary"]) == (4, "not fixed", "It is all fixed now.")
    assert "these still fail" in machine.world.prompts("fix")[1]

    bad_config(machine, probes=["! grep -q ,, config.json", "test -e other.json"])
    assert machine.repair("--yes")[0] == 3
    bad_config(machine, "rm config.json", sees="Made up.")
    status, record = machine.repair("--yes")
    assert (status, record["evidence"], config.exists()) == (5, [], True)
    assert re.search(
        r"no evidence: Made up\..*Every probe passes", machine.world.prompts("diagnose")[-1], re.DOTALL
    )


@pytest.mark.slow
def test_a_deep_run_is_told_to_go_further_and_the_doctor_covers_ops(machine, config):
    for flags in ((), ("--deep",)):
        bad_config(machine)
        assert machine.repair("--read-only", *flags)[0] == 6
    assert ["rival explanation" in each for each in machine.world.prompts("diagnose")] == [False, True]
    assert re.search(r"room for its ledger.*7 in use", machine.felix("doctor").stdout, re.DOTALL)


@pytest.mark.slow
def test_a_probe_or_a_step_that_was_refused_is_in_the_report_and_earns_no_verdict(machine, config):
    probes = ["! grep -q ,, config.json", "python -c 'exit(1)'"]
    bad_config(machine, "sed -i 's/,,/,/' config.json", "./restart", probes=probes)
    run = machine.felix(PROBLEM, "--yes")
    assert run.returncode == 3
    assert re.search(r"Check 2: not run.*## Not run.*\./restart.*no terminal", run.stdout, re.DOTALL)
    bad_config(machine, probes=probes, sees="80")
    assert machine.repair("--yes")[0] == 6


@pytest.mark.slow
def test_undo_keeps_an_open_file_in_place_and_stops_before_a_backup_that_is_still_wanted(machine, config):
    bad_config(machine, "cp config.json config.bak", "truncate -s 0 config.json")
    with config.open() as held:
        first = machine.repair("--yes")[1]["id"]
        machine.repair("--yes")
        assert f"felix undo {first}" in machine.felix("undo").stderr
        config.write_text("Edited since.")
        assert "--keep-going" in machine.felix("undo", first).stderr
        assert machine.names() == ["config.bak", "config.json"]
        assert machine.felix("undo", first, "--keep-going").returncode == 1
        assert machine.names() == ["config.json"]
        config.write_text("")
        assert machine.felix("undo", first).returncode == 0
        assert held.read() == BAD
    assert "Undone since: 2 of 2 steps" in machine.felix("explain", first).stdout


@pytest.mark.slow
def test_a_fix_that_breaks_something_else_offers_its_undo(machine, config):
    bad_config(
        machine,
        "mkdir -p old/deep && mv config.json old/deep/; echo {} > config.json",
        guards=["grep -q port config.json"],
    )
    status, screen = machine.repair_at_terminal("--yes", answers=[("Undo it? [y/N]", "yes")])
    assert (status, config.read_text(), machine.names()) == (3, BAD, ["config.json"])
    assert "made things worse" in screen


@pytest.mark.slow
def test_read_only_and_dry_run_change_nothing_and_diagnosis_never_does(machine, config):
    (machine.directory / ".env").write_text("PLAIN=not-for-the-model\n")
    tries = [
        "rm config.json",
        "cat .env",
        "printenv ANTHROPIC_API_KEY GITHUB_TOKEN",
        "grep ' / ' /proc/self/mounts",
    ]
    bad_config(machine, tries=tries, probes=["! grep -q ,, config.json", "touch ran"])
    status, record = machine.repair("--read-only", "--yes")
    assert (status, machine.names()) == (6, [".env", "config.json"])
    assert [probe["before"] for probe in record["probes"]] == [False, None]
    assert "no terminal to ask on" in machine.said
    assert re.search(r" / \S+ ro,", machine.said)
    assert not any(secret in machine.world.told_to_model() for secret in ("not-for-the-model", KEY))

    bad_config(machine)
    run = machine.felix("--dry-run", "--yes", PROBLEM)
    assert (run.returncode, config.read_text()) == (6, BAD)
    assert "sed -i 's/,,/,/' config.json\n    runs (medium: edits config.json)" in run.stdout
    assert '"port"' not in run.stderr


@pytest.mark.slow
def test_a_high_step_is_blocked_without_yes_and_then_needs_its_words_typed(machine):
    (tool := machine.directory / "tool").touch(0o755)
    for flags, answers, status in (
        ((), [], 6),
        (["--yes"], [("Type “run it”:", "y")], 6),
        (["--yes"], [("Type “run it”:", "run it")], 0),
    ):
        machine.script(look="ls", sees="tool", probes=["test -u tool"], fixes=["chmod u+s tool"])
        assert machine.repair_at_terminal(*flags, answers=answers)[0] == status
        assert bool(tool.stat().st_mode & stat.S_ISUID) == (status == 0)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["the model fails", signal.SIGINT, signal.SIGKILL])
def test_a_run_that_ends_early_keeps_its_ledger(machine, config, ending):
    bad_config(machine)
    trouble = Failure(401, times=99) if isinstance(ending, str) else Wait(lambda: False)
    machine.world.model.scripts[PROBLEM]["fix"] = [[[shell("sed -i 's/,,/,/' config.json")], trouble]]
    with subprocess.Popen(
        [BIN / "felix", PROBLEM, "--yes"],
        cwd=machine.directory,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as run:
        wait_for(
            lambda: any(each.stage == "fix" and each.replies_so_far for each in machine.world.model.requests)
        )
        if not isinstance(ending, str):
            assert "still going" in machine.felix("undo").stderr
            run.send_signal(ending)
    assert run.returncode == {"the model fails": 0, signal.SIGINT: 130, signal.SIGKILL: -9}[ending]
    assert "It stopped early." in machine.felix("last").stdout
    assert (machine.felix("undo").returncode, config.read_text()) == (0, BAD)
    assert len(history.runs()) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["tikcet", "list"],
        ["doctr"],
        ["ticket lst"],
        ["bord --port 1"],
        ["why", "is", "it", "slow"],
        ["--yes", "undoo"],
        ["undo 3"],
        ["explain 3fa2bc --json"],
        [""],
    ],
)
def test_a_mistyped_command_is_never_sent_to_a_model(machine, arguments):
    run = machine.felix(*arguments)
    assert (run.returncode, machine.world.model.requests) == (2, [])
    assert "put a sentence in quotes" in run.stderr


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python reaches extended attributes only on Linux.")
def test_a_removed_file_comes_back_with_its_extended_attributes(tmp_path):
    (file := tmp_path / "file").write_text("Text")
    os.setxattr(file, "user.origin", b"kept")
    saved = snapshots.save(snapshots.listing([file]), tmp_path / "copies")
    file.unlink()
    snapshots.restore(snapshots.changed(saved, [file], with_content=True))
    assert (file.read_text(), os.getxattr(file, "user.origin")) == ("Text", b"kept")
