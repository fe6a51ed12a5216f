"""Aider's only way out of the sandbox. It adds the key, which Aider never holds, and sees every answer."""

import json
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import requests

from felix.agents.aider.replies import Reply
from felix.agents.failures import Provider, silence, stop_for_failure
from felix.agents.providers import said_by
from felix.agents.runtime import Workplace
from felix.domain.events import EventKind
from felix.domain.spending import Usage
from felix.domain.stops import Blocked, BlockKind, Stop

PASSED_HEADERS = ("anthropic-version", "anthropic-beta")


@dataclass(frozen=True)
class Service:
    provider: Provider
    url: str
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Answer:
    text: str
    thinking: str
    usage: Usage


class Gateway:
    """For one run of Aider. `admit` is asked before each request, and `stop` is set once one has failed."""

    def __init__(
        self, services: Mapping[str, Service], workplace: Workplace, admit: Callable[[], bool]
    ) -> None:
        self.token = secrets.token_hex(16)  # The port is open to everyone on this machine.
        self.answers: list[Answer] = []
        self.stop: Stop | None = None
        self.is_closed = False
        self._services, self._workplace, self._admit = services, workplace, admit
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *arguments: _Handler(self, *arguments))
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.is_closed = True
        self._server.shutdown()
        self._server.server_close()

    def forward(self, path: str, headers: Mapping[str, str], body: Any) -> bytes | None:
        if self.is_closed or not self._admit():
            self.is_closed = True
            return None
        try:
            return self._ask(path, headers, body)
        except Stop as stop:
            self.stop, self.is_closed = stop, True
            return None

    def _ask(self, path: str, headers: Mapping[str, str], body: Any) -> bytes:
        if not (service := self._services.get(path)):
            raise Blocked(BlockKind.MODEL, f"Aider wants {path} for this model, which Felix does not serve.")
        seconds = self._workplace.silence_seconds
        try:
            answer = requests.post(
                service.url,
                json=self._workplace.redact.within(body),
                headers={**headers, **service.headers},
                timeout=seconds,
                allow_redirects=False,
            )
            if answer.status_code != 200:
                wait = answer.headers.get("retry-after", "")
                retry_after = float(wait) if wait.isdigit() else None
                raise stop_for_failure(service.provider, answer.status_code, said_by(answer), retry_after)
            self._hear(_understand(answer.json()))
        except requests.ReadTimeout as error:
            raise silence(seconds) from error
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            raise stop_for_failure(service.provider, None, "connection failed") from error
        except (requests.RequestException, LookupError, TypeError) as error:
            raise Blocked(BlockKind.MODEL, f"{service.provider}'s answer is unreadable: {error!r}") from error
        return answer.content

    def _hear(self, answer: Answer) -> None:
        if not self.is_closed:
            self.answers.append(answer)
            for kind, text in (
                (EventKind.THINKING, answer.thinking),
                (EventKind.TEXT, Reply.parse(answer.text).prose),
            ):
                if text.strip():
                    self._workplace.log(kind, text)


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, gateway: Gateway, *arguments: Any) -> None:
        self._gateway = gateway
        with suppress(ConnectionError):  # Aider is ended wherever it stands.
            super().__init__(*arguments)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        offered = self.headers["x-api-key"] or self.headers.get("authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(offered.encode(), self._gateway.token.encode()):
            return self.send_error(401)
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        passed = {name: self.headers[name] for name in PASSED_HEADERS if name in self.headers}
        if (content := self._gateway.forward(self.path, passed, body)) is None:
            return self.send_error(403)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        return None


def _understand(body: Any) -> Answer:
    tokens = body["usage"]
    if "choices" in body:
        message = body["choices"][0]["message"]
        read = (tokens.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        usage = Usage(None, body["model"], tokens["prompt_tokens"] - read, tokens["completion_tokens"], read)
        thinking = message.get("reasoning_content") or message.get("reasoning")
        return Answer(message.get("content") or "", thinking or "", usage)
    text, thinking = (
        "".join(block[kind] for block in body["content"] if block["type"] == kind)
        for kind in ("text", "thinking")
    )
    counted = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return Answer(text, thinking, Usage(None, body["model"], *(tokens.get(name) or 0 for name in counted)))
