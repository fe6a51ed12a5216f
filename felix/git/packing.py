"""Keep a clone quick. Each ticket leaves refs and objects in it, and every fetch reads all of the refs."""

import logging

from felix.git.clone import Clone
from felix.git.runner import GitError

TICKETS_BETWEEN_PACKINGS = 20

logger = logging.getLogger(__name__)


def pack_if_due(clone: Clone) -> None:
    """Not `git gc`, which deletes objects that a sandbox's git may have borrowed."""
    # Packing removes these directories.
    if len(list(clone.path.glob(".git/refs/felix/tickets/*"))) < TICKETS_BETWEEN_PACKINGS:
        return
    try:
        with clone.exclusive():
            clone.git("pack-refs", "--all")
            clone.git("repack", "-q", "-d", "-n", "--geometric=2", "--no-write-bitmap-index")
    except GitError as error:
        logger.warning("%s could not be packed, and will be tried again: %s", clone.path, error)
