"""The many spellings of a repository's address."""

import base64
import re
import shutil
import subprocess
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from felix.domain.errors import FelixError

SCHEMES = ("https", "http", "ssh", "git")
SCP_STYLE = re.compile(r"(?:[\w.-]+@)?(?P<host>\w[\w.-]*):(?!//)(?P<path>.+)")
BARE_HOST = re.compile(r"(?:www\.)?github\.com/.+", re.IGNORECASE)


@dataclass(frozen=True)
class Remote:
    url: str
    name: str
    github: str | None = None
    branch: str | None = None
    had_password: bool = False


def is_url(text: str) -> bool:
    return bool(text.partition("://")[0] in SCHEMES or SCP_STYLE.fullmatch(text) or BARE_HOST.fullmatch(text))


def parse_remote(text: str, github_host: str) -> Remote:
    """`github_host` is where the configured API's repositories live; github.com always counts."""
    text = text.strip().rstrip("/")
    if BARE_HOST.fullmatch(text):
        text = f"https://{text}"
    if scp := SCP_STYLE.fullmatch(text):
        return _described(text, scp["path"], _behind_alias(scp["host"]), github_host)
    try:
        parts = urlsplit(text)
        _ = parts.port
    except ValueError as error:
        raise FelixError(f"That is not a repository's URL: {error}.") from error
    if parts.scheme not in SCHEMES or not parts.hostname or parts.hostname.startswith("-"):
        raise FelixError("That is not a repository's URL. Give one like https://github.com/OWNER/REPO.")
    if parts.scheme == "ssh":
        return _described(text, parts.path, _behind_alias(parts.hostname), github_host)

    host = parts.hostname.removeprefix("www.")
    origin = f"{parts.scheme}://{'github.com' if host == 'github.com' else parts.netloc.rpartition('@')[2]}"
    segments = [segment for segment in parts.path.split("/") if segment]
    branch = None
    if host in ("github.com", github_host) and segments[2:3] and not segments[-1].endswith(".git"):
        branch = unquote("/".join(segments[3:])) if segments[2] == "tree" else None
        segments = segments[:2]
    path = "/".join(segments)
    found = _described(f"{origin}/{path}", path, host, github_host)
    url = f"{origin}/{found.github}.git" if found.github else found.url
    return Remote(url, found.name, found.github, branch or None, had_password="@" in parts.netloc)


def token_settings(url: str, token: str | None, github_host: str) -> dict[str, str]:
    """Git settings that offer the token to GitHub's own host and to no other."""
    parts = urlsplit(url)
    if not token or parts.scheme not in ("http", "https") or parts.hostname != github_host:
        return {}
    basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    return {f"http.{parts.scheme}://{parts.netloc}/.extraHeader": f"Authorization: Basic {basic}"}


def _described(url: str, path: str, host: str, github_host: str) -> Remote:
    segments = path.strip("/").removesuffix(".git").split("/")
    if not segments[-1]:
        raise FelixError("That URL names no repository. Give one like https://github.com/OWNER/REPO.")
    on_github = host.lower() in ("github.com", "ssh.github.com", github_host) and len(segments) == 2
    return Remote(url, segments[-1], "/".join(segments) if on_github else None)


def _behind_alias(host: str) -> str:
    """Ask ssh's configuration what a host name stands for. This makes no connection."""
    if host == "github.com" or not shutil.which("ssh"):
        return host
    settings = subprocess.run(["ssh", "-G", "--", host], capture_output=True, text=True, check=False).stdout
    found = re.search(r"^hostname (\S+)", settings, re.MULTILINE)
    return found[1] if found else host
