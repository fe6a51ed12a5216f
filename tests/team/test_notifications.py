"""Messages go to loopback stand-ins for a webhook and for ntfy."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from apprise.plugins.slack import NotifySlack

from felix.domain.errors import FelixError
from tests.support.stories import FIX, story, turn
from tests.support.world import wait_for


@pytest.fixture
def hook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append(
                (self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            self.send_response(server.status)
            self.send_header("Content-Length", "2")
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status, server.host = [], 200, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_a_question_and_a_finished_ticket_are_each_told_once_and_a_failure_is_shown(world, hook):
    world.project()
    world.call("edit_settings", changes={"url": "https://Felix.example.com/"})
    address = f"http://{hook.host}/hook/s3cr3t-path"
    assert world.cli("keys", "set", "notify", stdin=address).returncode == 0
    ticket = world.run(story(implement=[turn(blocked=f"Floats too? See {address}"), FIX]))
    wait_for(lambda: len(hook.received) == 2)
    path, message = hook.received[1]
    assert (path, message["title"]) == ("/hook/s3cr3t-path", "Felix: #1 has a question")
    assert message["message"].splitlines() == [
        "Fix add",
        "Floats too? See [redacted]",
        "https://felix.example.com/#open=1",
    ]

    world.call("move_ticket", id=1, column="todo")
    world.call("undo")  # A person's own doing is no news.
    hook.status = 500
    assert world.resume(ticket, reply="No.")["needs"] == "review"
    assert "#1 is ready for review” was not sent" in wait_for(lambda: world.call("status")["notify_problem"])
    assert len(hook.received) == 3


def test_slack_and_ntfy_get_a_title_as_text(world, hook, monkeypatch):
    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{hook.host}/slack")
    world.project()
    world.call(
        "set_key",
        service="notify",
        key=f"https://hooks.slack.com/services/T0/B0/abc,ntfy://{hook.host}/team?mode=private",
    )
    hook.received.clear()
    title = "<!channel> see <https://evil.example|the docs>"
    world.run(story(explore=[turn(blocked="Which?")]), title=title)
    wait_for(lambda: len(hook.received) == 2)
    slack, ntfy = (dict(hook.received)[path] for path in ("/slack/T0/B0/abc", "/"))
    assert (ntfy["topic"], ntfy["message"].splitlines()[0]) == ("team", title)
    assert "the docs" in json.dumps(slack)
    assert "<" not in json.dumps(slack)


def test_an_address_that_does_not_work_is_not_saved(quiet_world, hook):
    hook.status = 404
    for address, reason in (("nonsense", "no address of"), (f"http://{hook.host}/", "refused the message")):
        with pytest.raises(FelixError, match=reason):
            quiet_world.call("set_key", service="notify", key=address)
    assert quiet_world.call("status")["keys"]["notify"]["source"] is None
