"""`felix board` and `felix serve`: start the engine, then serve the notebooks, `/mobile` and the API."""

import errno
import socket
import threading
import webbrowser
from collections.abc import Callable
from typing import Any

import marimo
import uvicorn
from starlette.routing import Match, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from felix.client.connection import Connection
from felix.client.shared import board_connection
from felix.domain.errors import FelixError
from felix.home.people import People
from felix.home.shipped import shipped
from felix.server.api import api_routes
from felix.server.guard import LOOPBACK, SameSiteOnly
from felix.ui.files import BOARD_HEAD, file_routes
from felix.ui.link import Links, links_to, single_use
from felix.ui.memory import freeze_once_loaded, limit_allocator
from felix.ui.neighbours import SERVED, serves_all
from felix.ui.socket_door import socket_route

DEFAULT_PORT = 2727
CLOSED_TAB_SECONDS = 10  # A page that comes back later reloads itself.
PORTS_TRIED = 20


class _BoardServer(uvicorn.Server):
    def __init__(self, connection: Connection, *, any_host: bool, url: str | None) -> None:
        builder = marimo.create_asgi_app(
            quiet=True,
            session_ttl=CLOSED_TAB_SECONDS,
            html_head=BOARD_HEAD,
        )
        self._sessions: list[Any] = []
        for path, name in (*((f"/{name}", name) for name in SERVED), ("", "board")):
            builder = builder.with_app(path=path, root=str(shipped(f"{name}.py")), middleware=[self._note])
        serves_all.set()
        api = api_routes(People(connection.home), connection.call_with)
        own = Router([*api, *file_routes(), socket_route(connection)], redirect_slashes=False)
        guarded = SameSiteOnly(_routing(own, builder.build()), any_host=any_host, url=url)
        is_local = not any_host and not url  # Compressing a snapshot pays only over a network.
        super().__init__(
            uvicorn.Config(
                guarded,
                log_level="critical",
                timeout_graceful_shutdown=1,
                ws_per_message_deflate=not is_local,
            )
        )

    def _note(self, app: Any) -> Any:
        self._sessions.append(app.state.session_manager)
        return app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A mounted app gets no lifespan events, and an open session would keep Python from exiting.
        for sessions in self._sessions:
            await sessions.shutdown()
        await super().shutdown(sockets)


def _routing(own: Router, notebooks: ASGIApp) -> ASGIApp:
    """marimo has addresses under /api too, so only a whole match is Felix's."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_own = scope["type"] != "lifespan" and any(
            each.matches(scope)[0] is Match.FULL for each in own.routes
        )
        await (own if is_own else notebooks)(scope, receive, send)

    return app


def serve_board(
    host: str,
    port: int | None,
    *,
    url: str | None = None,
    headless: bool,
    on_serving: Callable[[Links], None],
) -> None:
    """`url` is remembered."""
    limit_allocator()
    with _listen(host, port) as listener, board_connection() as connection:
        status = (
            connection.call("edit_settings", changes={"url": url or None})
            if url is not None
            else connection.call("status")
        )
        url = status["settings"]["url"]
        server = _BoardServer(connection, any_host=host not in LOOPBACK, url=url)
        links = links_to(connection.home, host, listener.getsockname()[1], url)
        on_serving(links)
        if not headless:
            threading.Thread(target=webbrowser.open, args=(single_use(links.here),), daemon=True).start()
        freeze_once_loaded()
        server.run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    """The browser keeps the key by port, so the default is a fixed one, or the next that is free."""
    candidates = range(DEFAULT_PORT, DEFAULT_PORT + PORTS_TRIED) if port is None else [port]
    for candidate in candidates:
        try:
            listener = socket.create_server(
                (host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise FelixError(f"Cannot listen on {host}, port {candidate}: {error.strerror}.") from error
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise FelixError(f"Port {candidates[0]} is in use. Choose another with --port.")
