"""Save files before a step, see what it changed, and put them back."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from felix.domain.errors import FelixError
from felix.ops.record import FileChange, State

MOST_PATHS = 20_000
Listing = dict[Path, os.stat_result]


class CannotSave(Exception):
    """Says why."""


def listing(roots: Iterable[Path], *, whole: bool = True) -> Listing:
    """With `whole`, a directory that cannot be listed is an error: what it holds could be taken for new."""
    try:
        found = dict(islice((each for root in roots for each in _walk(root, whole)), MOST_PATHS + 1))
    except OSError as error:
        raise CannotSave(f"{error.filename} cannot be read") from error
    if len(found) > MOST_PATHS:
        raise CannotSave(f"it touches more than {MOST_PATHS:,} files")
    return found


def size_of(found: Listing) -> int:
    return sum(each.st_size for each in found.values() if stat.S_ISREG(each.st_mode))


def hard_linked(found: Listing) -> list[str]:
    return [str(path) for path, each in found.items() if stat.S_ISREG(each.st_mode) and each.st_nlink > 1]


def save(found: Listing, copies: Path | None) -> dict[str, FileChange]:
    """With no place for copies, only modes and owners are noted."""
    changes = {}
    for path, details in found.items():
        change = changes[str(path)] = FileChange(
            before=None, modified_at=details.st_mtime_ns, inode=details.st_ino
        )
        if copies and stat.S_ISREG(details.st_mode):
            copies.mkdir(mode=0o700, parents=True, exist_ok=True)
            change.saved = str(copies / str(len(changes)))
            shutil.copy2(path, change.saved)  # With its extended attributes, which hold any ACL.
            Path(change.saved).chmod(0o600)
            with Path(change.saved).open("rb") as copy:
                os.fsync(copy.fileno())
        change.before = _state(path, with_content=copies is not None, read_from=change.saved)
    return changes


def changed(
    saved: Mapping[str, FileChange], roots: Iterable[Path], *, with_content: bool
) -> dict[str, FileChange]:
    """What differs now. The copies of the rest are deleted."""
    changes = dict(saved)
    if with_content:
        with suppress(CannotSave):
            changes = {str(path): FileChange(before=None) for path in listing(roots)} | changes
    for name, change in list(changes.items()):
        change.after = _state(Path(name), with_content=with_content)
        if change.after == change.before or not (with_content or change.after):
            del changes[name]
            if change.saved:
                Path(change.saved).unlink()
    return changes


def restore(changes: Mapping[str, FileChange]) -> None:
    """Nothing is touched unless all of it is still as the step left it, or as it was before."""
    paths = {Path(name): change for name, change in sorted(changes.items())}
    paths = {path: change for path, change in paths.items() if _needs_restoring(path, change, changes)}
    try:
        for path, change in reversed(paths.items()):
            if change.after and (change.before is None or change.before.kind != change.after.kind):
                path.rmdir() if change.after.kind == "directory" else path.unlink()
        for path, change in paths.items():
            _put_back(path, change)
        for path, change in reversed(paths.items()):
            if change.before and change.before.kind != "link":
                path.chmod(change.before.mode)
    except OSError as error:
        raise FelixError(f"{error.filename or 'A file'} could not be put back: {error.strerror}.") from error


def _needs_restoring(path: Path, change: FileChange, all_changes: Mapping[str, FileChange]) -> bool:
    with_content = any(each is None or each.content is not None for each in (change.before, change.after))
    if (now := _state(path, with_content=with_content)) == change.before:
        return False
    is_removed = (
        now and now.kind == "directory" and (change.before is None or change.before.kind != "directory")
    )
    if now != change.after or (is_removed and any(str(each) not in all_changes for each in path.iterdir())):
        copy = f" The earlier content is in {change.saved}." if change.saved else ""
        raise FelixError(f"{path} has changed since, so it is left as it is.{copy}")
    if change.saved and not Path(change.saved).exists():
        raise FelixError(f"The copy of {path} is gone from {Path(change.saved).parent}.")
    if Path(os.path.realpath(path.parent)) != path.parent and str(path.parent) not in all_changes:
        raise FelixError(f"{path.parent} now leads elsewhere, so it is left as it is.")
    return True


def _put_back(path: Path, change: FileChange) -> None:
    if (before := change.before) is None:
        return
    if before.kind == "directory":
        path.mkdir(mode=0o700, exist_ok=True)
    elif before.kind == "link" and before.content is not None:
        path.unlink(missing_ok=True)
        path.symlink_to(before.content)
    elif change.saved and os.access(path, os.W_OK) and path.lstat().st_ino == change.inode:
        # In place, as the step changed it: a process that holds it open must not be left with another file.
        shutil.copyfile(change.saved, path)
        with suppress(PermissionError):
            os.utime(path, ns=(change.modified_at or 0,) * 2)
    elif change.saved:
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".felix-")
        os.close(descriptor)
        try:
            shutil.copy2(change.saved, temporary)
            os.utime(temporary, ns=(change.modified_at or 0,) * 2)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    if ((details := path.lstat()).st_uid, details.st_gid) != before.owner:
        os.chown(path, *before.owner, follow_symlinks=False)


def _state(path: Path, *, with_content: bool, read_from: str | None = None) -> State | None:
    try:
        details = path.lstat()
    except OSError:
        return None
    mode, owner = stat.S_IMODE(details.st_mode), (details.st_uid, details.st_gid)
    if stat.S_ISLNK(details.st_mode):
        return State(kind="link", mode=0, owner=owner, content=str(path.readlink()) if with_content else None)
    if stat.S_ISDIR(details.st_mode):
        return State(kind="directory", mode=mode, owner=owner)
    content = f"unread, of {details.st_size} bytes at {details.st_mtime_ns}" if with_content else None
    if with_content and stat.S_ISREG(details.st_mode):
        with suppress(OSError), Path(read_from or path).open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
    return State(kind="file", mode=mode, owner=owner, content=content)


def _walk(path: Path, whole: bool) -> Iterator[tuple[Path, os.stat_result]]:
    try:
        yield path, (details := path.lstat())
        for child in path.iterdir() if stat.S_ISDIR(details.st_mode) else ():
            yield from _walk(child, whole)
    except FileNotFoundError, NotADirectoryError:
        return
    except OSError:
        if whole:
            raise
