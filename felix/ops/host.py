"""Run a command on the machine itself."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from felix.domain.stops import StopSignal
from felix.ops.gate.risk import Risk
from felix.ops.masking import secret_variables
from felix.sandbox.process import SHELL, Completed, Launch, run_process
from felix.sandbox.sandbox import sandbox_problem

READING_SECONDS = 60
CHANGING_SECONDS = 600
# With these, bash would run other code than the gate has read, or read it differently.
STEERS_BASH = ("BASH_", "ENV", "CDPATH", "GLOBIGNORE", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT")
NO_WRITES = (
    '(version 1) (allow default) (deny file-write*) (allow file-write* (literal "/dev/null") '
    '(subpath "/dev/fd"))'
)


def run_on_host(
    command: str, risk: Risk, directory: Path, stop: StopSignal, on_text: Callable[[str], None]
) -> Completed:
    if risk.elevated and sys.stdin.isatty() and shutil.which("sudo"):
        subprocess.run(["sudo", "-v"], check=False)  # The command itself cannot ask for the password.
    is_reading = not risk.tier
    wrapper = read_only_view() if is_reading and not risk.needs_host else []
    return run_process(
        Launch([*wrapper, SHELL, "-c", command], directory, _environment()),
        timeout=READING_SECONDS if is_reading else CHANGING_SECONDS,
        stop=stop,
        on_text=on_text,
        keeps_terminal=risk.elevated,
        leaves_children=not is_reading,
    )


@cache
def read_only_view() -> list[str]:
    """The whole machine, with its processes and network, and nothing writable. Empty if no sandbox works."""
    if sandbox_problem():
        return []
    if sys.platform == "darwin":
        return ["/usr/bin/sandbox-exec", "-p", NO_WRITES, "--"]
    # The devices stay usable, for /dev/null's sake.
    devices = ["--dev-bind", "/dev", "/dev", "--ro-bind-try", "/dev/shm", "/dev/shm", "--remount-ro", "/dev"]
    return [shutil.which("bwrap") or "bwrap", "--ro-bind", "/", "/", *devices, "--die-with-parent", "--"]


def _environment() -> dict[str, str]:
    hidden = secret_variables()
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in hidden and not name.startswith(STEERS_BASH)
    }
    local = ",".join(
        filter(None, [kept.get("no_proxy") or kept.get("NO_PROXY"), "localhost,127.0.0.1,0.0.0.0,::1"])
    )
    # A relative entry would let the directory's own `ls` pass for the system's.
    path = os.pathsep.join(
        each for each in kept.get("PATH", os.defpath).split(os.pathsep) if each.startswith("/")
    )
    return kept | {
        "PATH": path,
        "no_proxy": local,
        "NO_PROXY": local,
        "PAGER": "cat",
        "SYSTEMD_PAGER": "",
        "TERM": "dumb",
    }
