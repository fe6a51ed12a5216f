"""Confine the file tools, which run outside the sandbox, by where their paths really lead."""

import os
import re
from pathlib import Path
from typing import Any

from felix.home.workspace import CONTEXT_DIRECTORY
from felix.sandbox.sandbox import Limits

READERS = ("Read", "Glob", "Grep")
WRITERS = ("Write", "Edit")
LEAVES_DIRECTORY = re.compile(r"(^|[{,])[/~]|(^|[/{,])\.\.($|[/},])")


def why_refused(tool: str, arguments: dict[str, Any], worktree: Path, limits: Limits) -> str | None:
    if tool == "mcp__felix__setup" and limits.read_only:
        return "This stage only reads, so setup cannot run in it."
    if tool not in READERS + WRITERS:
        return None
    given = str(arguments.get("file_path") or arguments.get("path") or ".")
    path = Path(os.path.realpath(worktree / given)) if "\0" not in given else Path("/")
    if given.startswith("~") or not path.is_relative_to(worktree):
        return f"{given} is outside the worktree. File tools work only inside {worktree}."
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
    # Compared without case, because macOS's file system has none.
    folded = Path(str(path).casefold())
    if limits.read_only:
        return "This stage only reads. Put what you found in your report."
    if ".git" in folded.parts or folded.is_relative_to(CONTEXT_DIRECTORY):
        return f"{path} belongs to Felix and cannot be edited."
    if str(folded) in (locked.casefold() for locked in limits.locked):
        return f"{path} is a locked test. Change the code, or explain in `wrong_test` why the test is wrong."
    return None
