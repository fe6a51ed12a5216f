"""Refuse requests that another site's page made, directly or by rebinding its name to this machine."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("127.0.0.1", "localhost", "::1")
REFUSAL = "Foreign Host or Origin. Behind a proxy, give Felix its public address with --url."


class SameSiteOnly:
    def __init__(self, app: ASGIApp, *, any_host: bool = False, url: str | None = None) -> None:
        """`url` is where a proxy serves it."""
        self._url = url
        self._hosts = (*LOOPBACK, *([urlsplit(url).hostname] if url else []))
        self._app = app
        self._any_host = any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and not self._is_own(Headers(scope=scope)):
            app = JSONResponse({"error": REFUSAL}, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await app(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            is_known_host = self._any_host or urlsplit(f"//{host}").hostname in self._hosts
            return is_known_host and (origin in (None, self._url) or urlsplit(origin).netloc == host)
        except ValueError:
            return False
