import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from felix.domain.events import EventKind, Log
from felix.domain.projects import Grants
from felix.domain.stops import StopSignal
from felix.home.paths import Home
from felix.home.workspace import TicketPlaces
from felix.sandbox import bubblewrap, seatbelt
from felix.sandbox.access import Access
from felix.sandbox.environment import certificate_paths, environment, search_path
from felix.sandbox.hints import hint
from felix.sandbox.process import Completed, run_process
from felix.sandbox.toolchains import credential_files, outermost, toolchain_directories

BACKEND = seatbelt if sys.platform == "darwin" else bubblewrap
PROJECT_PROGRAMS = (".venv/bin", "node_modules/.bin")


def sandbox_problem() -> str | None:
    """Why commands cannot be confined on this machine, with the remedy."""
    problem: str | None = BACKEND.problem()
    return problem


@dataclass(frozen=True)
class Limits:
    """What a command may change in the worktree. Paths are relative to it."""

    read_only: bool = False
    locked: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sandbox:
    home: Home
    places: TicketPlaces
    grants: Grants
    stop: StopSignal
    log: Log
    confined: bool = True

    def run(
        self,
        command: str,
        *,
        by: str,
        timeout: float,
        directory: str = ".",
        limits: Limits = Limits(),
        setup: bool = False,
        env: Mapping[str, str] | None = None,
        shown_as: str | None = None,
    ) -> Completed:
        """Run a shell command and log it as it goes. Only `setup` has the network and may install hooks."""
        access = self._access(self.places.worktree / directory, limits, setup=setup)
        argv = [shutil.which("bash") or "/bin/sh", "-c", command]
        self.log(EventKind.COMMAND, shown_as or command, by=by, dir=directory)
        result = run_process(
            BACKEND.wrap(argv, access) if self.confined else argv,
            cwd=access.cwd if access.cwd.is_dir() else self.places.worktree,
            env=self._environment(access) | dict(env or {}),
            timeout=timeout,
            stop=self.stop,
            on_text=lambda text: self.log(EventKind.OUTPUT, text),
        )
        if self.confined and not result.ok and (advice := hint(result.output, access, BACKEND.SYSTEM)):
            self.log(EventKind.OUTPUT, f"{advice}\n")
            result = replace(result, output=f"{result.output}\n{advice}")
        self.log(EventKind.EXIT, result.ending, ok=result.ok, seconds=round(result.seconds, 2))
        return result

    def _access(self, cwd: Path, limits: Limits, *, setup: bool) -> Access:
        places, network = self.places, setup or self.grants.network
        toolchains = toolchain_directories(search_path(), Path.home())
        readable = {*toolchains, *map(Path, self.grants.read), *(certificate_paths() if network else ())}
        protected = [places.context, *(places.worktree / path for path in limits.locked)]
        if not setup:
            protected += [places.private_git / "config", places.private_git / "hooks"]
        writable = [places.private_git, places.sandbox_home, places.reports, places.project.cache]
        repository = places.project.clone / ".git"
        # Seatbelt cannot swap the .git file, so there git reads the clone's own directory.
        shared = [repository if BACKEND is seatbelt else repository / "objects", places.private_git_pointer]
        (shared if limits.read_only else writable).append(places.worktree)
        return Access(
            cwd=cwd,
            readable=(*outermost(readable), *shared),
            writable=tuple(writable),
            protected=tuple(_real(protected)),
            hidden=(self.home.data, self.home.workspace, *credential_files(toolchains)),
            temporary=places.temporary,
            git_pointer=places.worktree / ".git",
            private_git_pointer=places.private_git_pointer,
            network=network,
        )

    def _environment(self, access: Access) -> dict[str, str]:
        roots = dict.fromkeys((access.cwd, self.places.worktree))
        programs = [str(root / directory) for root in roots for directory in PROJECT_PROGRAMS]
        has_own_tmp = self.confined and BACKEND is bubblewrap
        return environment(
            cache=self.places.project.cache, network=access.network, granted=self.grants.env
        ) | {
            "PATH": os.pathsep.join([*programs, search_path()]),
            "HOME": str(self.places.sandbox_home),
            "TMPDIR": "/tmp" if has_own_tmp else str(access.temporary),
        }


def _real(paths: Iterable[Path]) -> list[Path]:
    """A command may have put a link in a path's place, and mounting that would expose its target."""
    return [path for path in paths if path.exists() and path.resolve() == path]
