import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from felix.domain.projects import Check


@dataclass(frozen=True)
class Package:
    """One directory of a repository. Paths are relative to it."""

    files: frozenset[str]
    read: Callable[[str], str]

    def has(self, *names: str) -> bool:
        return not self.files.isdisjoint(names)

    def data(self, name: str) -> dict[str, Any]:
        """A JSON or TOML manifest. A broken one tells nothing; its own tool will say what is wrong."""
        try:
            parsed = (json.loads if name.endswith(".json") else tomllib.loads)(self.read(name))
        except ValueError:
            return {}
        return parsed if isinstance(parsed, dict) else {}


@dataclass(frozen=True)
class Commands:
    setup: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
