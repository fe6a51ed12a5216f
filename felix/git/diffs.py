"""A change as a reviewer reads it: files, with renames found, and numbered lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from felix.git.clone import Clone

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str
    status: str  # A, M, D, R or T
    added: int
    removed: int
    binary: bool


class Line(NamedTuple):
    sign: Literal["@", " ", "+", "-"]
    old: int | None
    new: int | None
    text: str


def changed_files(clone: Clone, old: str, new: str) -> list[FileChange]:
    fields = iter(clone.git.paths("diff-tree", "-r", "-M", "--raw", "--numstat", old, new))
    named: list[tuple[str, str, str]] = []
    files: list[FileChange] = []
    for field in fields:
        if field.startswith(":"):
            status, old_path = field.split()[-1][0], next(fields)
            named.append((next(fields) if status == "R" else old_path, old_path, status))
            continue
        added, removed, path = field.split("\t", 2)
        if not path:  # A rename's two paths follow.
            next(fields), next(fields)
        counts = (0, 0) if added == "-" else (int(added), int(removed))
        files.append(FileChange(*named[len(files)], *counts, binary=added == "-"))
    return files


def lines_of(clone: Clone, old: str, new: str, path: str, old_path: str) -> list[Line]:
    return list(numbered(clone.diff(old, new, paths=[old_path, path])))


def numbered(patch: str) -> Iterator[Line]:
    old = new = None
    for line in patch.split("\n"):
        text = line[1:].removesuffix("\r")
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            yield Line("@", None, None, line)
        elif old is None or new is None or line.startswith("diff --git "):
            old = new = None
        elif line.startswith("+"):
            yield Line("+", None, new, text)
            new += 1
        elif line.startswith("-"):
            yield Line("-", old, None, text)
            old += 1
        elif not line.startswith("\\"):
            yield Line(" ", old, new, text)
            old, new = old + 1, new + 1
