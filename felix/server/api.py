"""`POST /api/COMMAND` with the arguments as JSON, and the access key as a bearer token."""

import socket
import threading

import uvicorn
from pydantic_core import from_json, to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from felix.domain.errors import FelixError
from felix.engine.engine import Engine
from felix.home.keys import access_key, is_access_key
from felix.server.guard import SameSiteOnly

LARGEST_REQUEST_BYTES = 8 * 1024 * 1024


class ApiServer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._key = access_key(engine.home)
        app = SameSiteOnly(Starlette(routes=[Route("/api/{command}", self._answer, methods=["POST"])]))
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=1)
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

    async def _answer(self, request: Request) -> Response:
        if not is_access_key(self._key, request.headers.get("authorization", "").removeprefix("Bearer ")):
            return _json(401, error="The access key is missing or wrong.")
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > LARGEST_REQUEST_BYTES:
            return _json(
                413, error=f"A request must state its length, of at most {LARGEST_REQUEST_BYTES:,} bytes."
            )
        if self._engine.closing.is_set():
            return _json(503, error="Felix is shutting down.")
        try:
            arguments = from_json(await request.body() or b"{}")
        except ValueError as error:
            return _json(400, error=f"The request is not valid JSON text: {error}.")
        try:
            return _json(
                200,
                result=await run_in_threadpool(self._engine.call, request.path_params["command"], arguments),
            )
        except FelixError as error:
            return _json(410 if self._engine.closing.is_set() else 400, error=str(error))


def _json(status: int, **body: object) -> Response:
    return Response(to_json(body), status, media_type="application/json")
