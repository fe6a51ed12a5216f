"""A scripted Messages API on loopback. The real SDK and its CLI talk to it as they would to Anthropic."""

import json
import re
import select
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from felix.demo.script import Block, Failure, Reply, Script, Wait

KEY = "scripted-key-for-the-scripted-model"
ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Request:
    title: str
    stage: str
    prompt: str
    replies_so_far: int
    body: dict[str, Any]
    size: int
    at: float


class ScriptedModel:
    """`scripts` is keyed by ticket title. What it lacks is left to `improvise`, or is an error."""

    def __init__(
        self,
        *,
        seconds_per_reply: float = 0,
        improvise: Callable[[Request], Reply] | None = None,
        handler: type[Handler] | None = None,
    ) -> None:
        self.handler = handler or Handler
        self.scripts: dict[str, Script] = {}
        self.models = ["scripted"]
        self.requests: list[Request] = []
        self.seconds_per_reply = seconds_per_reply
        self.tokens_per_reply: int | None = None  # In place of a count from the request's size.
        self._improvise = improvise
        self.finished_turns: Counter[tuple[str, str]] = Counter()
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(
            ("127.0.0.1", 0), lambda *arguments: self.handler(self, *arguments)
        )
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request: Request) -> Reply | Failure:
        self.requests.append(request)
        self._closed.wait(self.seconds_per_reply)
        turns = self.scripts.get(request.title, {}).get(request.stage, [])
        number = self.finished_turns[request.title, request.stage]
        replies = 0
        for item in turns[number] if number < len(turns) else []:
            if isinstance(item, list):
                if replies == request.replies_so_far:
                    return item
                replies += 1
            elif replies == request.replies_so_far and isinstance(item, Wait):
                while not item.until() and not self._closed.wait(0.01):
                    pass
            elif replies == request.replies_so_far and isinstance(item, Failure) and item.times:
                item.times -= 1
                return item
        if self._improvise:
            return self._improvise(request)
        return Failure(400, f"The script has run out: {request.title!r}, {request.stage}, turn {number + 1}")

    def delivered(self, request: Request, reply: Reply) -> None:
        if not any(block["type"] == "tool_use" and block["name"] != "StructuredOutput" for block in reply):
            self.finished_turns[request.title, request.stage] += 1


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def __init__(self, model: ScriptedModel, *arguments: Any) -> None:
        self.model = model
        with suppress(ConnectionError):  # An interrupted agent hangs up.
            super().__init__(*arguments)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self.is_authorised():
            common = {"type": "model", "display_name": "Scripted", "created_at": "2026-01-01T00:00:00Z"}
            models = [{"id": name, **common} for name in self.model.models]
            self.send(200, json.dumps({"data": models, "has_more": False, "first_id": None, "last_id": None}))

    def do_POST(self) -> None:
        self.answer(self.rfile.read(int(self.headers["content-length"])))

    def answer(self, raw: bytes) -> None:
        if not self.is_authorised():
            return
        request = understand(body := json.loads(raw), body["messages"], len(raw))
        answer = self.model.answer(request)
        if isinstance(answer, Failure):
            self.fail(answer)
        elif not self.has_hung_up():
            self.model.delivered(request, answer)
            events = (
                f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
                for event in _stream(request, answer, self.model.tokens_per_reply)
            )
            self.send(200, "".join(events), "text/event-stream")

    def has_hung_up(self) -> bool:
        return bool(select.select([self.connection], [], [], 0)[0])

    def is_authorised(self) -> bool:
        offered = self.headers["x-api-key"] or self.headers.get("authorization", "").removeprefix("Bearer ")
        if not (is_right := offered == KEY):
            self.fail(Failure(401, "invalid x-api-key"))
        return is_right

    def fail(self, failure: Failure) -> None:
        error = {"type": ERROR_TYPES.get(failure.status, "invalid_request_error"), "message": failure.message}
        self.send(
            failure.status, json.dumps({"type": "error", "error": error}), retry_after=failure.retry_after
        )

    def send(
        self, status: int, body: str, kind: str = "application/json", retry_after: int | None = None
    ) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body.encode())))
        if retry_after is not None:
            self.send_header("retry-after", str(retry_after))
        self.end_headers()
        self.wfile.write(body.encode())


def understand(body: dict[str, Any], messages: list[Any], size: int) -> Request:
    """Which ticket and stage a request belongs to, and how far into the turn it is."""
    title = stage = prompt = ""
    replies = 0
    for message in messages:
        replies += message["role"] == "assistant"
        content = message["content"]
        for text in [content] if isinstance(content, str) else [block.get("text", "") for block in content]:
            if message["role"] == "user" and (
                found := re.match(r"Stage: (\S+)(?:\n\n# (?:Ticket \d+|Problem): (.*))?", text)
            ):
                stage, title, prompt, replies = found[1], found[2] or title, text, 0
    return Request(title, stage, prompt, replies, body, size, time.time())


def _stream(request: Request, reply: Reply, tokens: int | None) -> Iterator[dict[str, Any]]:
    usage = {"input_tokens": tokens or request.size // 4, "output_tokens": 0}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    yield {"type": "message_start", "message": message | {"model": request.body["model"], "usage": usage}}
    for index, block in enumerate(reply):
        opening, deltas = _parts(block)
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if any(block["type"] == "tool_use" for block in reply) else "end_turn"
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": reason},
        "usage": {"output_tokens": 0 if tokens else len(json.dumps(reply)) // 4},
    }
    yield {"type": "message_stop"}


def _parts(block: Block) -> tuple[Block, list[Block]]:
    if block["type"] == "tool_use":
        opening = block | {"id": f"toolu_{uuid.uuid4().hex}", "input": {}}
        return opening, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    kind = block["type"]
    signature = [{"type": "signature_delta", "signature": "scripted"}] if kind == "thinking" else []
    return {"type": kind, kind: ""}, [{"type": f"{kind}_delta", kind: block[kind]}, *signature]
