"""The sandbox on Linux."""

import shutil
import subprocess
from pathlib import Path

from felix.sandbox.access import Access

SYSTEM = tuple(
    Path("/", name)
    for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "etc", "opt", "nix", "snap")
)
# Only root could read these anyway; Felix may be running as root.
SYSTEM_SECRETS = tuple(
    Path("/etc", name)
    for name in ("shadow", "shadow-", "gshadow", "gshadow-", "sudoers", "sudoers.d", "ssh", "ssl/private")
)
# No --new-session: every command starts in a session of its own already, and that option would take the
# sandbox's first process out of the group that is killed, before --die-with-parent has come into force.
ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
TMP = Path("/tmp")
BLANK = Path(__file__).with_name("blank.json")


def problem() -> str | None:
    """Why no sandbox can be made here, with the remedy."""
    if not (program := shutil.which("bwrap")):
        return "bubblewrap is not installed. Install it, for example with: sudo apt-get install bubblewrap"
    argv = [
        program,
        *ISOLATION,
        "--ro-bind",
        "/",
        "/",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "/bin/sh",
        "-c",
        ":",
    ]
    probe = subprocess.run(argv, capture_output=True, text=True, check=False)
    if probe.returncode == 0:
        return None
    return (
        f"bubblewrap cannot make a sandbox here ({probe.stderr.strip()}). On Ubuntu 24.04 and later, give "
        "/usr/bin/bwrap an AppArmor profile with the `userns` permission. In a container, allow "
        "unprivileged user namespaces."
    )


def wrap(argv: list[str], access: Access) -> list[str]:
    mounts: list[tuple[Path, list[str]]] = [(TMP, ["--bind", str(access.temporary), str(TMP)])]
    for path in SYSTEM:
        mounts.append(
            (path, ["--symlink", str(path.readlink()), str(path)] if path.is_symlink() else _ro(path))
        )
    if access.network:
        # /etc/resolv.conf is often a link into /run.
        resolver = Path("/etc/resolv.conf").resolve()
        mounts.append((resolver, _ro(resolver)))
    readable = [path for path in access.readable if not _under(path, SYSTEM) or _under(path, access.hidden)]
    mounts += [(path, _ro(path)) for path in readable]
    mounts += [
        (path, ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)])
        for path in (*SYSTEM_SECRETS, *access.hidden)
        if _under(path, (*SYSTEM, *readable, *access.writable)) and path.exists()
    ]
    mounts += [(path, ["--bind", str(path), str(path)]) for path in access.writable]
    mounts += [(path, _ro(path)) for path in (*access.protected, *access.sockets)]
    mounts += [(path, ["--ro-bind", str(BLANK), str(path)]) for path in access.blanked]
    mounts.append(
        (access.git_pointer, ["--ro-bind", str(access.private_git_pointer), str(access.git_pointer)])
    )

    # A mount hides what is mounted below it earlier, so parents go first.
    mounts.sort(key=lambda mount: len(mount[0].parts))
    for path, _ in mounts:
        _clear_mount_point(path, access.temporary)
    return [
        shutil.which("bwrap") or "bwrap",
        *ISOLATION,
        *(["--share-net"] if access.network else []),
        *("--proc", "/proc", "--dev", "/dev"),
        *(argument for _, arguments in mounts for argument in arguments),
        *("--chdir", str(access.cwd), "--"),
        *argv,
    ]


def _ro(path: Path) -> list[str]:
    return ["--ro-bind-try", str(path), str(path)]


def _under(path: Path, parents: tuple[Path, ...]) -> bool:
    return any(path.is_relative_to(parent) for parent in parents)


def _clear_mount_point(path: Path, temporary: Path) -> None:
    """Mount points under /tmp lie in the private temp, where an earlier command may have left a link."""
    if path.is_relative_to(TMP):
        place = temporary
        for part in path.relative_to(TMP).parts:
            place /= part
            if place.is_symlink():
                place.unlink()
