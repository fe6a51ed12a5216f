"""`POST /api/COMMAND` with the arguments as JSON, and a key as a bearer token."""

import socket
import threading
from collections.abc import Callable, Mapping
from typing import Any

import anyio
import uvicorn
from pydantic_core import from_json, to_json
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from felix.domain.errors import FelixError, Forbidden, Locked
from felix.domain.limits import LARGEST_REQUEST_BYTES
from felix.engine.engine import Engine
from felix.home.people import People
from felix.server.guard import SameSiteOnly

CALLS_AT_ONCE = 1000  # Each open tab and terminal holds one while it waits for news.

Call = Callable[[str, str, Mapping[str, Any]], Any]  # The key, the command, and its arguments.


def api_routes(people: People, call: Call, is_closing: Callable[[], bool] = lambda: False) -> list[Route]:
    threads = anyio.CapacityLimiter(CALLS_AT_ONCE)

    async def answer(request: Request) -> Response:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        try:
            people.identify(key if scheme.lower() == "bearer" else "")  # Before a stranger's body is read.
            length = request.headers.get("content-length", "0")
            if "transfer-encoding" in request.headers or int(length) > LARGEST_REQUEST_BYTES:
                return _json(
                    413, error=f"A request must state its length, of at most {LARGEST_REQUEST_BYTES:,} bytes."
                )
            if is_closing():
                return _json(503, error="Felix is shutting down.")
            given = (key, request.path_params["command"], _parsed(await request.body()))
            return _json(200, result=await anyio.to_thread.run_sync(call, *given, limiter=threads))
        except FelixError as error:
            status = {Locked: 401, Forbidden: 403}.get(type(error), 410 if is_closing() else 400)
            return _json(status, error=str(error))

    def describe(_: Request) -> Response:
        from felix.server.openapi import description

        return _json(200, **description())

    return [Route("/api/openapi.json", describe), Route("/api/{command}", answer, methods=["POST"])]


class ApiServer:
    """On loopback, for this machine's other Felix processes."""

    def __init__(self, engine: Engine) -> None:
        app = SameSiteOnly(Starlette(routes=api_routes(engine.people, engine.call, engine.closing.is_set)))
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=1
        )
        self._server = uvicorn.Server(config)
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listener.getsockname()[1]
        self._thread = threading.Thread(
            target=self._server.run, args=([listener],), name="felix-api", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()


def _parsed(body: bytes) -> Any:
    try:
        return from_json(body or b"{}")
    except ValueError as error:
        raise FelixError(f"The request is not valid JSON text: {error}.") from error


def _json(status: int, /, **body: object) -> Response:
    return Response(to_json(body), status, media_type="application/json")
