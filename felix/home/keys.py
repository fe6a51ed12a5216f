"""Service keys and the board's own access key, in owner-only files."""

import json
import os
import secrets
import threading
from typing import Literal, TypedDict

from filelock import FileLock

from felix.domain.redaction import SHORTEST_SECRET
from felix.home.json_files import read_saved
from felix.home.paths import Home, write_private

Service = Literal["anthropic", "openai", "github", "notify"]
VARIABLES: dict[Service, str] = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "github": "GITHUB_TOKEN",
    "notify": "FELIX_NOTIFY",
}


class KeyStatus(TypedDict):
    source: Literal["settings", "environment"] | None
    ends_with: str
    overrides_environment: bool


class Keys:
    """A saved key wins over the environment, so that a change in Settings always takes effect."""

    def __init__(self, home: Home) -> None:
        self._path = home.file("keys.json")
        self._lock = threading.Lock()

    def get(self, service: Service) -> str | None:
        return self._saved().get(service) or _from_environment(service)

    def every_secret(self) -> list[str | None]:
        return [*self._saved().values(), *map(_from_environment, VARIABLES)]

    def status(self, service: Service) -> KeyStatus:
        saved, inherited = self._saved().get(service), _from_environment(service)
        key = saved or inherited or ""
        return KeyStatus(
            source="settings" if saved else "environment" if inherited else None,
            ends_with=key[-4:] if len(key) > 16 else "",
            overrides_environment=bool(saved and inherited and saved != inherited),
        )

    def save(self, service: Service, key: str | None) -> None:
        with self._lock:
            keys = self._saved() | {service: key}
            write_private(self._path, json.dumps({name: value for name, value in keys.items() if value}))

    def _saved(self) -> dict[str, str]:
        return read_saved(self._path, dict, if_damaged="enter the keys again")


def _from_environment(service: Service) -> str | None:
    return os.environ.get(VARIABLES[service], "").strip() or None


def access_key(home: Home) -> str:
    """The key that unlocks the board and its API. Made on first use."""
    path = home.file("access-key")
    if not path.exists():
        with FileLock(home.file("access-key.lock")):
            if not path.exists():
                write_private(path, secrets.token_urlsafe(24))
    return path.read_text().strip()


def every_key(home: Home) -> list[str]:
    return [
        key for key in (access_key(home), *Keys(home).every_secret()) if key and len(key) >= SHORTEST_SECRET
    ]
