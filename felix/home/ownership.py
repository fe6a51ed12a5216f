"""Only one process can have the database open. Whoever holds this lock is that process."""

from filelock import FileLock, Timeout

from felix.home.paths import Home, write_private


class Ownership:
    def __init__(self, home: Home) -> None:
        self._lock = FileLock(home.file("owner.lock"), thread_local=False, mode=0o600)
        self._address = home.file("owner-address")

    def claim(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        # A dead owner's port may be anyone's by now, and must not be sent the key.
        self._address.unlink(missing_ok=True)
        return True

    def announce(self, port: int) -> None:
        write_private(self._address, str(port))

    def release(self) -> None:
        self._address.unlink(missing_ok=True)
        self._lock.release()

    def owner_port(self) -> int | None:
        try:
            return int(self._address.read_text())
        except FileNotFoundError:
            return None
