"""Give the memory of closed tabs back to the system, which glibc would not do by itself."""

import ctypes
import gc

M_ARENA_MAX, M_MMAP_THRESHOLD = -8, -3
_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "gnu_get_libc_version")


def limit_allocator() -> None:
    """Each tab's threads would otherwise get a heap of their own."""
    if _IS_GLIBC:
        _LIBC.mallopt(M_ARENA_MAX, 2)
        _LIBC.mallopt(M_MMAP_THRESHOLD, 256 * 1024)


def give_back() -> None:
    gc.collect()
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)
