"""Which directories the programs on PATH need, and no more: the parent of `~/bin` is all of home."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

# A directory that holds one of these is an installation, and its programs need the rest of it.
INSTALLATION_MARKS = (
    *("pyvenv.cfg", "conda-meta", "lib/node_modules", "include/node", "pkg/tool", "lib/rustlib"),
    *("lib/jvm.cfg", "lib/ruby", "Cellar", "versions", "installs"),
)
CREDENTIAL_FILES = (
    *("credentials", "credentials.toml", ".npmrc", "etc/npmrc", "pip.conf", ".pypirc", ".netrc"),
    *(".condarc", ".env"),
)
DISTRIBUTION_PROGRAMS = {Path(name) for name in ("/bin", "/sbin", "/usr/bin", "/usr/sbin")}
LONGEST_LINK_CHAIN = 10


@functools.lru_cache(maxsize=8)
def toolchain_directories(search_path: str, home: Path) -> tuple[Path, ...]:
    found: set[Path] = set()
    for entry in map(Path, search_path.split(os.pathsep)):
        if entry.is_absolute() and entry not in DISTRIBUTION_PROGRAMS and os.access(entry, os.R_OK):
            found.update(_needed_by(entry))
    if any((directory / "rustup").is_file() for directory in found):
        found.add(rustup_home(home))
    wide = {home, home / ".local", *home.parents}
    return outermost({path for path in found if path not in wide and path.resolve() not in wide})


def rustup_home(home: Path) -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or home / ".rustup")


def credential_files(directories: tuple[Path, ...]) -> list[Path]:
    files = (directory / name for directory in directories for name in CREDENTIAL_FILES)
    return [file for file in files if file.is_file()]


def outermost(paths: set[Path]) -> tuple[Path, ...]:
    return tuple(sorted(path for path in paths if paths.isdisjoint(path.parents)))


def _needed_by(directory: Path) -> Iterator[Path]:
    yield directory
    yield from _installation(directory)
    for program in directory.glob("*"):
        for target in _link_targets(program):
            if target.is_file() and os.access(target, os.X_OK):
                yield target
                yield from _installation(target.parent)


def _link_targets(program: Path) -> Iterator[Path]:
    """Every hop must exist inside: pipx links to a virtual environment, which links to a Python."""
    for _ in range(LONGEST_LINK_CHAIN):
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / program.readlink()))
        yield program


@functools.lru_cache(maxsize=512)
def _installation(directory: Path) -> tuple[Path, ...]:
    if "node_modules" in directory.parts:
        return (Path(*directory.parts[: directory.parts.index("node_modules") + 1]),)
    root = directory.parent
    if directory.name not in ("bin", "shims"):
        return ()
    is_python = any(root.glob("lib/python3*/os.py"))
    if not is_python and not any((root / mark).exists() for mark in INSTALLATION_MARKS):
        return ()
    python = (directory / "python").resolve()
    base = _installation(python.parent) if python.parent != directory.resolve() and python.exists() else ()
    return (root, root.resolve(), *base)
