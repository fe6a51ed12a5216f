import socket
import socketserver
import threading

import pytest

from felix.demo.script import read, shell, tool
from tests.support.stories import CALC, FIXED, PYTEST, put, story, turn
from tests.support.world import SLUG, git

PASSWORD = "plum-and-walnut"
USES_DATABASE = """
import socket
from pathlib import Path

SETTINGS = dict(line.split("=", 1) for line in Path(".env").read_text().splitlines())

def test_the_database_answers():
    print(SETTINGS)
    with socket.create_connection(("localhost", int(SETTINGS["PORT"]))) as database:
        database.sendall(b"ping\\n")
        assert database.recv(5) == b"PING\\n"
"""


class Shouts(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.rfile.readline().upper())


@pytest.fixture
def port():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Shouts) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.fixture
def checkout(quiet_world, port):
    checkout = quiet_world.checkout(
        {**CALC, "tests/test_db.py": USES_DATABASE, "README.md": "Mode: docker-dev-2\n"}
    )
    (checkout / ".env").write_text(
        f"PORT={port}\nMODE=docker-dev-2\nURL=postgres://app:{PASSWORD}@localhost/app\n"
    )
    git(checkout, "remote", "add", "origin", quiet_world.github.host(SLUG, checkout) + ".git")
    return checkout


@pytest.mark.slow
def test_tests_that_need_a_database_and_a_dotenv_pass_with_the_grants_that_felix_names(
    quiet_world, checkout, port
):
    world = quiet_world
    added = world.cli_json("project", "add", "calc", checkout, "--test", f"{PYTEST} -s")
    assert "--copy .env" in added["trial"]["checks"][0]["hint"]
    world.cli_json("project", "edit", "calc", "--copy", ".env")
    assert "--allow-port" in world.cli("project", "try", "calc").stdout
    world.cli_json("project", "edit", "calc", "--allow-port", port, "--serial-tests")

    [ticket] = world.cli_json(
        "ticket", "run", world.ticket(story(implement=[turn(put("calc.py", FIXED + "# docker-dev-2\n"))]))
    )
    assert ticket["evidence"]["checks"][0]["after"] == "3 passed"
    assert ".env" not in world.pushed_files(ticket)
    assert "postgres://app:[redacted]@localhost/app" in world.log(1, "output")


def test_a_value_from_a_copied_dotenv_is_not_pushed_stored_or_shown_to_the_model(world, checkout, port):
    grants = {"copies": [".env"], "ports": [port]}
    world.call("add_project", name="calc", source=str(checkout), checks=[{"command": PYTEST}], grants=grants)
    looks = [shell("cat .env"), read(".env"), tool("Grep", pattern="postgres:", output_mode="content")]
    leaks = shell("sed -n 's/^URL=/# /p' .env >> calc.py")
    ticket = world.run(story(explore=[turn(*looks)], implement=[turn(put("calc.py", FIXED), leaks)]))
    assert "holds a secret" in ticket["blocked_reason"]
    assert world.branches() == ["main"]
    assert PASSWORD not in world.told_to_model()
    world.connection.close()
    stored = [
        path
        for path in world.home.data.rglob("*")
        if path.is_file() and not path.is_relative_to(world.home.workspace)
    ]
    assert [path for path in stored if PASSWORD.encode() in path.read_bytes()] == []


def test_a_granted_port_or_socket_opens_no_other(world, port, tmp_path_factory):
    paths = [str(tmp_path_factory.mktemp("s") / "s") for _ in range(2)]
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        socket.socket(socket.AF_UNIX) as a,
        socket.socket(socket.AF_UNIX) as b,
    ):
        for server, path in zip((a, b), paths, strict=True):
            server.bind(path)
            server.listen()
        targets = [(2, ("127.0.0.1", port)), (2, other.getsockname()), (1, paths[0]), (1, paths[1])]
        world.project(grants={"ports": [port], "sockets": [paths[0]]})
        probe = (
            f'python -c "import socket; print([socket.socket(f).connect_ex(a) == 0 for f, a in {targets}])"'
        )
        world.run(story(explore=[turn(shell(probe), blocked="Enough.")]))
    assert "[True, False, True, False]" in world.log(1, "output")


def test_serial_tests_never_overlap(world):
    exclusive = 'mkdir "$XDG_CACHE_HOME" || echo overlapped; sleep 0.5; rmdir "$XDG_CACHE_HOME"'
    world.project(grants={"serial_tests": True})
    script = story(explore=[turn(*[shell(exclusive)] * 3, blocked="Enough.")])
    tickets = [world.start(script, title=title) for title in "abc"]
    assert [world.settled(each)["blocked_reason"] for each in tickets] == ["Enough."] * 3
    assert not any("overlapped" in world.log(each, "output") for each in tickets)


def test_setup_gets_the_users_indexes_and_their_login_only_when_it_is_granted(world):
    npmrc = world.user_home / ".npmrc"
    npmrc.write_text(f"@acme:registry=https://npm.example/\n//npm.example/:_authToken={PASSWORD}\n")
    (world.user_home / ".pip").mkdir()
    (world.user_home / ".pip/pip.conf").write_text("[global]\nindex-url = https://pip.example/simple\n")
    world.project(setup="env | grep example; cat ~/.npmrc")
    ticket = world.run()
    for part in ("https://npm.example/", "PIP_INDEX_URL=https://pip.example/simple", "No such file"):
        assert part in ticket["blocked_reason"]
    world.call("edit_project", name="calc", grants={"read": [str(npmrc)]})
    assert world.resume(ticket)["proof"] == "proven"
    assert "_authToken=[redacted]" in world.log(1, "output")
