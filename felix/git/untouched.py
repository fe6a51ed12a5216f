"""Files that git calls modified though nobody has touched them."""

import hashlib
from pathlib import Path

from felix.git.runner import Git

SHA1_LENGTH = 40


def untouched(git: Git, changed: set[str]) -> set[str]:
    """They were committed against their attributes, as with CRLF under `text`. Adding would rewrite them."""
    fields = git.paths("diff-files", "--raw", "--no-renames", "--ignore-submodules=all")
    found = set()
    for entry, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, blob, *_ = entry.removeprefix(":").split()
        is_same_file = old_mode == new_mode and new_mode.startswith("100")
        if path in changed and is_same_file and _holds(git.directory / path, blob):
            found.add(path)
    return found


def _holds(file: Path, blob: str) -> bool:
    digest = hashlib.new("sha1" if len(blob) == SHA1_LENGTH else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == blob
