from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Access:
    """What one command may reach, beyond the system's own files. Each OS has a module that enforces it."""

    cwd: Path
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]
    protected: tuple[Path, ...]  # Read-only, though inside something writable.
    hidden: tuple[Path, ...]  # Absent, though inside something that is there.
    temporary: Path
    git_pointer: Path  # The worktree's .git file...
    private_git_pointer: Path  # ...and what the command should find in it.
    network: bool
    ports: tuple[int, ...]  # Of the host's loopback.
    sockets: tuple[Path, ...]
    blanked: tuple[Path, ...] = ()  # Settings files that read as `{}`, where mounts can make them so.
    listens: int | None = None  # A dev server's port.
