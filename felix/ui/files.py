"""The files of `/mobile`, and the board's script and styles, at addresses that a browser can cache."""

import gzip
import hashlib
from functools import cache, partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from felix.home.shipped import shipped

STATIC = Path(__file__).parent / "static"
BOARD_SCRIPT, BOARD_STYLES = "/felix/board.js", "/felix/board.css"
BOARD_HEAD = (
    f'<script type="module" async fetchpriority="high" src="{BOARD_SCRIPT}"></script>'
    f'<link rel="preload" as="style" href="{BOARD_STYLES}">'
)
PAGE = Path(__file__).parent / "mobile_page"
FILES = {
    "/mobile": (PAGE / "index.html", "text/html"),
    "/mobile/": (PAGE / "index.html", "text/html"),
    "/mobile/manifest.json": (PAGE / "manifest.json", "application/manifest+json"),
    "/mobile/icon.png": (PAGE / "icon.png", "image/png"),
    "/mobile/felix.css": (shipped("felix.css"), "text/css"),
    "/mobile/mobile.css": (STATIC / "mobile.css", "text/css"),
    "/mobile/mobile.js": (STATIC / "mobile.js", "text/javascript"),
    BOARD_SCRIPT: (STATIC / "board.js", "text/javascript"),
    BOARD_STYLES: (STATIC / "board.css", "text/css"),
}
POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; script-src 'self' "
    "blob:; frame-ancestors 'none'"
)


def file_routes() -> list[Route]:
    return [Route(path, partial(_file, *found), name=path) for path, found in FILES.items()]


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
