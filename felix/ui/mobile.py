"""`/mobile`: the board's components in a page of their own, over a WebSocket."""

import asyncio
import gzip
import hashlib
import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from felix.client.connection import Connection
from felix.home.shipped import shipped
from felix.ui.channel import Channel
from felix.ui.page_commands import STATIC

PAGE = Path(__file__).parent / "mobile_page"
FILES = {
    "/mobile": (PAGE / "index.html", "text/html"),
    "/mobile/": (PAGE / "index.html", "text/html"),
    "/mobile/manifest.json": (PAGE / "manifest.json", "application/manifest+json"),
    "/mobile/icon.png": (PAGE / "icon.png", "image/png"),
    "/mobile/felix.css": (shipped("felix.css"), "text/css"),
    "/mobile/mobile.css": (STATIC / "mobile.css", "text/css"),
    "/mobile/mobile.js": (STATIC / "mobile.js", "text/javascript"),
}
POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; script-src 'self' "
    "blob:; frame-ancestors 'none'"
)
KEY_SECONDS = 30  # A stranger's socket is not kept for longer.


def mobile_routes(connection: Connection) -> list[BaseRoute]:
    files = (Route(path, partial(_file, *found), name=path) for path, found in FILES.items())
    return [*files, WebSocketRoute("/mobile/socket", partial(_converse, connection), name="socket")]


def _file(path: Path, kind: str, request: Request) -> Response:
    content, packed, tag = _contents(path)
    headers = {
        "ETag": tag,
        "Cache-Control": "no-cache",
        "Vary": "Accept-Encoding",
        "Content-Security-Policy": POLICY,
    }
    if request.headers.get("if-none-match") == tag:
        return Response(None, 304, headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(packed, 200, headers | {"Content-Encoding": "gzip"}, kind)
    return Response(content, 200, headers, kind)


@cache
def _contents(path: Path) -> tuple[bytes, bytes, str]:
    content = path.read_bytes()
    return content, gzip.compress(content, 6), f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'


async def _converse(connection: Connection, socket: WebSocket) -> None:
    await socket.accept()
    loop, gone = asyncio.get_running_loop(), threading.Event()

    def send(message: dict[str, Any]) -> None:
        # Waiting for it keeps a slow phone from filling the memory. If it falls behind, it gets a snapshot.
        with suppress(WebSocketDisconnect, RuntimeError):
            asyncio.run_coroutine_threadsafe(socket.send_text(to_json(message).decode()), loop).result()

    channel = Channel(connection, send, asks_for_key=True)
    forwarder = threading.Thread(
        target=channel.forward_changes, args=(lambda: not gone.is_set(),), name="felix-phone", daemon=True
    )
    try:
        with suppress(WebSocketDisconnect, TimeoutError, ValueError, KeyError):
            while True:
                message = await asyncio.wait_for(
                    socket.receive_json(), None if channel.is_open else KEY_SECONDS
                )
                await asyncio.to_thread(channel.receive, message)
                if channel.subscribed.is_set() and forwarder.ident is None:
                    forwarder.start()
    finally:
        gone.set()
