"""The one place where secrets are taken out of text."""

import re
import threading
from typing import Any

MASK = "[redacted]"
SHORTEST_SECRET = 6

_KEY_SHAPES = (
    r"sk-ant-[\w-]{20,}",
    r"sk-proj-[\w-]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{30,}",
    r"felix_[0-9a-f]{40}",
    r"glpat-[\w-]{20,}",
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[\w-]{50,}",
    r"xox[abprs]-[\w-]{20,}",
    r"sk_live_[A-Za-z0-9]{20,}",
    r"AKIA(?!\w*EXAMPLE)[0-9A-Z]{16}",
    r"AIza[\w-]{35}",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s+]+[A-Za-z0-9+/=\s]{40,}",
)


class Redactor:
    """Masks the secrets that it has been told of, and anything shaped like a well-known key."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._lock = threading.Lock()
        self._pattern = re.compile("|".join(_KEY_SHAPES))

    def learn(self, *secrets: str | None) -> None:
        with self._lock:
            new = {secret for secret in secrets if secret and len(secret) >= SHORTEST_SECRET} - self._known
            if new:
                self._known |= new
                longest_first = sorted(self._known, key=len, reverse=True)
                self._pattern = re.compile("|".join([*map(re.escape, longest_first), *_KEY_SHAPES]))

    def finds(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)

    def within(self, value: Any) -> Any:
        """Redact every string inside JSON-like data."""
        if isinstance(value, str):
            return self(value)
        if isinstance(value, dict):
            return {key: self.within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(item) for item in value]
        return value
