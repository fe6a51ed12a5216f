"""Give the memory of closed tabs back to the system, without holding up the open ones."""

import ctypes
import gc
import threading

LOADED_AFTER_SECONDS = 5
M_ARENA_MAX, M_MMAP_THRESHOLD = -8, -3
_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "gnu_get_libc_version")


def limit_allocator() -> None:
    """Each tab's threads would otherwise get a heap of their own."""
    if _IS_GLIBC:
        _LIBC.mallopt(M_ARENA_MAX, 2)
        _LIBC.mallopt(M_MMAP_THRESHOLD, 256 * 1024)


def freeze_once_loaded() -> None:
    """A full collection would otherwise stop every thread for 150 ms, to walk the libraries' objects."""

    def freeze() -> None:
        give_back()
        gc.freeze()

    timer = threading.Timer(LOADED_AFTER_SECONDS, freeze)
    timer.daemon = True
    timer.start()


def give_back() -> None:
    """glibc would not do it by itself."""
    gc.collect()
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)
