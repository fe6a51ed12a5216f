"""Confine the file tools, which run outside the sandbox, by where their paths really lead."""

import os
import re
from pathlib import Path
from typing import Any

from felix.agents.runtime import Workplace
from felix.home.workspace import CONTEXT_DIRECTORY
from felix.sandbox.sandbox import HUSKY, Limits

READERS = ("Read", "Glob", "Grep")
WRITERS = ("Write", "Edit")
LEAVES_DIRECTORY = re.compile(r"(^|[{,])[/~]|(^|[/{,])\.\.($|[/},])")


def why_refused(tool: str, arguments: dict[str, Any], workplace: Workplace, limits: Limits) -> str | None:
    worktree = workplace.worktree
    if tool.removeprefix("mcp__felix__") == "setup" and limits.read_only:
        return "This stage only reads, so setup cannot run in it."
    if tool not in READERS + WRITERS:
        return None
    given = str(arguments.get("file_path") or arguments.get("path") or ".")
    path = Path(os.path.realpath(worktree / given)) if "\0" not in given else Path("/")
    if given.startswith("~") or not path.is_relative_to(worktree):
        return f"{given} is outside the worktree. File tools work only inside {worktree}."
    if _is_within(path.relative_to(worktree), workplace.unreadable):
        return f"{given} holds secrets. Commands can use it, and you cannot open it."
    if tool in WRITERS and _is_within(path.relative_to(worktree), workplace.frozen):
        return f"{given} is in a submodule, which a ticket cannot change."
    if tool == "Glob" and LEAVES_DIRECTORY.search(
        str(arguments.get("pattern", "")).removeprefix(f"{worktree}/")
    ):
        return "Give a pattern relative to the worktree, without `..`."
    if tool == "Glob" and _through_link(path, str(arguments.get("pattern", "")), worktree):
        return "That pattern leads outside the worktree through a link."
    return _why_not_write(path.relative_to(worktree), limits) if tool in WRITERS else None


def _through_link(directory: Path, pattern: str, worktree: Path) -> bool:
    fixed_part = re.split(r"[*?\[{\0]", pattern)[0]
    return not Path(os.path.realpath(directory / fixed_part)).is_relative_to(worktree)


def _why_not_write(path: Path, limits: Limits) -> str | None:
    if limits.read_only:
        return "This stage only reads. Put what you found in your report."
    if ".git" in map(str.casefold, path.parts) or _is_within(path, (CONTEXT_DIRECTORY, HUSKY)):
        return f"{path} belongs to Felix and cannot be edited."
    if _is_within(path, limits.locked):
        return f"{path} is a locked test. Change the code, or explain in `wrong_test` why the test is wrong."
    return None


def _is_within(path: Path, places: tuple[str, ...]) -> bool:
    """Compared without case, because macOS's file system has none."""
    return any(Path(str(path).casefold()).is_relative_to(place.casefold()) for place in places)
