"""Where an ops run keeps things. The disk that holds Felix's data may be the very one that is full."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from felix.home.paths import Home

SPARE = "/var/tmp:/tmp:/dev/shm"
MARGIN_BYTES = 32_000_000
LARGEST_IN_MEMORY = 256_000_000


def roots(home: Home) -> list[Path]:
    """Its own directory, and then one in each spare place."""
    name = f"felix-{os.geteuid()}-{hashlib.sha256(os.fsencode(home.data)).hexdigest()[:8]}"
    spare = os.environ.get("FELIX_SPARE_DIRS", SPARE).split(os.pathsep)
    return [home.data / "ops", *(Path(each, name) for each in spare if each)]


def existing_roots(home: Home) -> list[Path]:
    return list(filter(_is_ours, roots(home)))


def with_room(home: Home, size: int = 0, *, not_on: frozenset[int] = frozenset()) -> Iterator[Path]:
    """`not_on` are the devices on which space is to be freed. Nothing is made until a place is taken."""
    for root in roots(home):
        with suppress(OSError):
            volume = next(each for each in (root, *root.parents) if each.exists())
            is_too_large = root.is_relative_to("/dev/shm") and size > LARGEST_IN_MEMORY
            if (
                volume.stat().st_dev in not_on
                or is_too_large
                or shutil.disk_usage(volume).free < 2 * size + MARGIN_BYTES
            ):
                continue
            if root.parent == home.data:
                home.file("ops")
            root.mkdir(mode=0o700, exist_ok=True)
            if _is_ours(root):
                yield root


def _is_ours(root: Path) -> bool:
    """Anyone can make a directory of that name in /tmp."""
    with suppress(OSError):
        found = root.lstat()
        return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077
    return False
