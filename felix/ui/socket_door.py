"""The WebSocket of the pages that `felix board` serves, which carries the same messages as the widget."""

import asyncio
import threading
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic_core import to_json
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from felix.client.connection import Connection
from felix.ui.channel import Channel

KEY_SECONDS = 30  # A stranger's socket is not kept for longer.


def socket_route(connection: Connection) -> WebSocketRoute:
    return WebSocketRoute("/felix/socket", partial(_converse, connection), name="socket")


async def _converse(connection: Connection, socket: WebSocket) -> None:
    await socket.accept()
    loop, gone = asyncio.get_running_loop(), threading.Event()

    def send(message: dict[str, Any]) -> None:
        # Waiting for it keeps a slow page from filling the memory. If it falls behind, it gets a snapshot.
        with suppress(WebSocketDisconnect, RuntimeError):
            asyncio.run_coroutine_threadsafe(socket.send_text(to_json(message).decode()), loop).result()

    channel = Channel(connection, send, asks_for_key=True)
    forwarder = threading.Thread(
        target=channel.forward_changes, args=(lambda: not gone.is_set(),), name="felix-socket", daemon=True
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
