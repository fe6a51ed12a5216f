"""Install what Felix needs, starting from nothing but Python, Node and git. Standard library only."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / ".venv" / "bin"
TOOLS = ROOT / ".tools"
PACKAGE_MANAGERS = {
    "apt-get": [["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq"]],
    "dnf": [["dnf", "install", "-y"]],
    "pacman": [["pacman", "-S", "--needed", "--noconfirm"]],
    "zypper": [["zypper", "install", "-y"]],
    "apk": [["apk", "add"]],
}


def run(*argv: object, cwd: Path = ROOT, **env: str) -> None:
    words = [str(word) for word in argv]
    if status := subprocess.run(words, cwd=cwd, env=os.environ | env, check=False).returncode:
        sys.exit(f"`{shlex.join(words)}` failed with status {status}.")


def install_system_package(package: str, purpose: str, *, agreed: bool) -> bool:
    """Asks first, unless the user has `agreed` with --yes. With no terminal to ask on, the answer is no."""
    manager = next(filter(shutil.which, PACKAGE_MANAGERS), None)
    if manager is None:
        print(f"{package} is missing ({purpose}). Install it with your system's package manager.")
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    commands = [[*sudo, *command] for command in PACKAGE_MANAGERS[manager]]
    commands[-1].append(package)
    shown = " && ".join(map(shlex.join, commands))
    print(f"{package} is missing ({purpose}). This installs it:\n  {shown}", flush=True)
    if not agreed and not (
        sys.stdin.isatty() and input("Run that now? [y/N] ").strip().lower() in ("y", "yes")
    ):
        print("Not installed. Pass --yes to agree without being asked.", flush=True)
        return False
    return subprocess.run(shown, shell=True, check=False).returncode == 0


def find_uv(*, agreed: bool) -> str:
    """A missing uv is installed inside the checkout, so nothing outside it changes."""
    own = TOOLS / "uv" / "bin" / "uv"
    if found := shutil.which("uv") or (own.exists() and str(own)):
        return found
    print(f"Installing uv into {TOOLS}.", flush=True)
    create = [sys.executable, "-m", "venv", "--clear", str(own.parents[1])]
    if subprocess.run(create, capture_output=True, check=False).returncode:
        # Debian and Ubuntu ship Python without its installer.
        package = f"python3.{sys.version_info.minor}-venv"
        if not install_system_package(package, "it installs uv", agreed=agreed):
            sys.exit("Felix cannot be installed without it, or without uv on PATH.")
        run(*create)
    run(own.with_name("python"), "-m", "pip", "install", "-q", "--disable-pip-version-check", "uv")
    return str(own)


def install_felix(*, agreed: bool, for_development: bool) -> None:
    if sys.platform not in ("linux", "darwin"):
        sys.exit("Felix runs on Linux and macOS. On Windows, use WSL 2.")
    if not shutil.which("npm"):
        sys.exit("Felix needs Node.js 26 to build its pages, and `npm` is not on PATH.")
    if sys.platform == "linux" and not shutil.which("bwrap"):
        install_system_package("bubblewrap", "it sandboxes the agent's commands", agreed=agreed)
    uv = find_uv(agreed=agreed)
    if not (BIN / "felix").exists():
        print("Installing Felix and its packages. This takes a minute the first time.", flush=True)
    # The sandbox cannot write bytecode, so it is compiled once here.
    options = [] if (BIN / "felix").exists() else ["--compile-bytecode"]
    options += [] if for_development else ["--no-dev", "--inexact"]
    # uv finds the Python that .python-version names, or downloads it.
    run(uv, "sync", "-q", *options, UV_SYSTEM_CERTS="true", VIRTUAL_ENV="")
