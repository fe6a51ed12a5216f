"""Files that git calls modified though nobody has touched them."""

import hashlib
import os
from pathlib import Path

from felix.git.runner import Git

SHA1_LENGTH = 40
LONGEST_FIRST_LINE = 1_000_000


def untouched(git: Git, changed: set[str]) -> set[str]:
    """They were committed against their attributes, as with CRLF under `text`. Adding would rewrite them."""
    fields = git.paths("diff-files", "--raw", "--no-renames", "--ignore-submodules=all")
    blobs = {}
    for entry, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, blob, *_ = entry.removeprefix(":").split()
        is_same_file = old_mode == new_mode and new_mode.startswith("100")
        if path in changed and is_same_file:
            blobs[path] = blob
    found = {path for path, blob in blobs.items() if _holds(git.directory / path, blob)}
    return found | {path for path in _converted(git, blobs.keys() - found) if _is_as_checked_out(git, path)}


def _converted(git: Git, paths: set[str]) -> set[str]:
    """Those stored with mixed line endings, which a checkout under `eol=crlf` has made all alike."""
    if not any(_begins_with_crlf(git.directory / path) for path in paths):
        return set()
    listed = (entry.split("\t", 1) for entry in git.paths("ls-files", "--eol", "--modified"))
    return paths & {path for endings, path in listed if endings.split()[:2] == ["i/mixed", "w/crlf"]}


def _begins_with_crlf(file: Path) -> bool:
    with file.open("rb") as content:
        return content.readline(LONGEST_FIRST_LINE).endswith(b"\r\n")


def _is_as_checked_out(git: Git, path: str) -> bool:
    expected = git("cat-file", "--filters", f":0:{path}")
    return expected == os.fsdecode((git.directory / path).read_bytes()).removesuffix("\n")


def _holds(file: Path, blob: str) -> bool:
    digest = hashlib.new("sha1" if len(blob) == SHA1_LENGTH else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == blob
