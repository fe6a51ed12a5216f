"""Felix's own git: no hooks, no prompts, and nothing taken on trust from a worktree."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import git

from felix.domain.errors import FelixError
from felix.domain.stops import StopSignal
from felix.home.reaper import watched

OLDEST_GIT = (2, 38)
TIME_LIMIT_SECONDS = 1800
SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "core.askPass": "",
    "color.ui": "false",
    "commit.gpgSign": "false",
    "push.gpgSign": "false",
    "submodule.recurse": "false",
    "gc.autoDetach": "false",
    "protocol.ext.allow": "never",
    "credential.interactive": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}
ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "LC_ALL": "C"}


class GitError(FelixError):
    def __init__(self, stderr: str) -> None:
        lines = (line.strip().removeprefix("fatal: ") for line in stderr.splitlines())
        super().__init__(" ".join(line for line in lines if line and not line.startswith("hint:"))[-1500:])


@dataclass(frozen=True)
class Git:
    directory: Path
    settings: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    stop: StopSignal = field(default_factory=StopSignal)

    def with_settings(self, settings: Mapping[str, str]) -> Git:
        return replace(self, settings={**self.settings, **settings})

    def with_env(self, **env: str) -> Git:
        return replace(self, env={**self.env, **env})

    def __call__(self, *arguments: str, stdin: str = "", allowed: tuple[int, ...] = (0,)) -> str:
        """Output without its last newline. File names that are not UTF-8 survive a round trip."""
        self.stop.check()
        deadline = time.monotonic() + TIME_LIMIT_SECONDS
        unsent: bytes | None = os.fsencode(stdin)
        with self._started(arguments) as process:
            while True:
                try:
                    stdout, stderr = process.communicate(unsent, timeout=0.1)
                    break
                except subprocess.TimeoutExpired:
                    unsent = None
                    self.stop.check()
                    if time.monotonic() > deadline:
                        raise GitError(f"git {arguments[0]} did not finish in time.") from None
        if process.returncode not in allowed:
            raise GitError(stderr.decode(errors="replace") or f"git {arguments[0]} failed.")
        return os.fsdecode(stdout).removesuffix("\n")

    def init(self, *options: str) -> None:
        """With no template, so that it has none of the user's hooks."""
        self.with_env(GIT_TEMPLATE_DIR="")("init", "-q", *options)

    def paths(self, command: str, *arguments: str) -> list[str]:
        return self(command, "-z", *arguments).split("\0")[:-1]

    def config(self, name: str) -> str:
        return self("config", "--get", name, allowed=(0, 1))

    def with_progress(self, *arguments: str, on_progress: Callable[[str, int], None]) -> None:
        complaints = []
        with self._started(arguments, universal_newlines=True) as process:
            assert process.stderr is not None
            for line in map(str, process.stderr):
                self.stop.check()
                if found := re.match(r"(?:remote: )?([A-Z][a-z ]+): +(\d+)%", line):
                    on_progress(found[1], int(found[2]))
                elif not line.startswith("Cloning into"):
                    complaints.append(line)
            if process.wait():
                raise GitError("".join(complaints))

    @contextmanager
    def _started(
        self, arguments: tuple[str, ...], *, universal_newlines: bool = False
    ) -> Iterator[subprocess.Popen[bytes]]:
        # Settings travel in the environment, so that a token is in no argument list or file.
        settings = {**SETTINGS, **self.settings}
        env = {**ENVIRONMENT, **self.env, "GIT_CONFIG_COUNT": str(len(settings))}
        for index, (name, value) in enumerate(settings.items()):
            env |= {f"GIT_CONFIG_KEY_{index}": name, f"GIT_CONFIG_VALUE_{index}": value}
        # A session of its own leaves ssh no terminal to prompt on, and lets a stop end all of it.
        handle = git.Git(self.directory).execute(
            ["git", "-C", str(self.directory), *arguments],
            as_process=True,
            istream=subprocess.PIPE,
            env=env,
            universal_newlines=universal_newlines,
            start_new_session=True,
        )
        assert handle.proc is not None
        with handle.proc as process, watched(process.pid):
            try:
                yield process
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGTERM)


def require_recent_git() -> str:
    version = git.Git().version_info
    found, needed = (".".join(map(str, each)) for each in (version, OLDEST_GIT))
    if version[:2] < OLDEST_GIT:
        raise FelixError(f"Felix needs git {needed} or later, and this machine has {found}.")
    return found
