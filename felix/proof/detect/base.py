import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from felix.domain.projects import Check


@dataclass(frozen=True)
class Package:
    """One directory of a repository, less the packages inside it. Paths are relative to it."""

    files: frozenset[str]
    read: Callable[[str], str]
    parent: Package | None = None
    has_children: bool = False

    def has(self, *names: str) -> bool:
        return not self.files.isdisjoint(names)

    def data(self, name: str, *keys: str) -> dict[str, Any]:
        """A table in a JSON or TOML manifest. A broken file tells nothing; its own tool will say why."""
        try:
            found = (
                (json.loads if name.endswith(".json") else tomllib.loads)(self.read(name))
                if self.has(name)
                else {}
            )
        except ValueError:
            return {}
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    def enclosing(self, is_workspace: Callable[[Package], bool]) -> Package | None:
        if self.parent is None or is_workspace(self.parent):
            return self.parent
        return self.parent.enclosing(is_workspace)


@dataclass(frozen=True)
class Commands:
    setup: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


def lint(command: str) -> Check:
    return Check(command=command, role="lint")
