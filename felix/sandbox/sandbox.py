import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from felix.domain.events import EventKind, Log
from felix.domain.projects import Grants
from felix.domain.stops import StopSignal
from felix.home.paths import Home
from felix.home.turns import taking_turns
from felix.home.workspace import TicketPlaces
from felix.sandbox import bubblewrap, seatbelt
from felix.sandbox.access import Access
from felix.sandbox.environment import certificate_paths, environment, search_path
from felix.sandbox.hints import hint
from felix.sandbox.inbound import Inbound
from felix.sandbox.ports import PortRelay
from felix.sandbox.process import SHELL, Completed, Launch, run_process
from felix.sandbox.toolchains import credential_files, outermost, toolchain_directories

BACKEND = seatbelt if sys.platform == "darwin" else bubblewrap
HUSKY = ".husky/_"  # Hooks that git ignores, so that no diff would show an edit.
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
        locked: Sequence[str] = (),
        hidden: Sequence[str] = (),
        setup: bool = False,
        env: Mapping[str, str] | None = None,
        shown_as: str | None = None,
        inbound: Inbound | None = None,
    ) -> Completed:
        """Run a shell command and log it as it goes. Only `setup` has the network and may install hooks."""
        access = self.access(self.places.worktree / directory, locked, hidden=hidden, setup=setup)
        with ExitStack() as stack:
            if self.grants.serial_tests and not setup and not inbound:
                stack.enter_context(taking_turns(("commands", self.places.project.root), self.stop))
            launch = stack.enter_context(self.launching([SHELL, "-c", command], access, env, inbound))
            self.log(EventKind.COMMAND, shown_as or command, by=by, dir=directory)
            result = run_process(
                launch, timeout=timeout, stop=self.stop, on_text=lambda text: self.log(EventKind.OUTPUT, text)
            )
        if self.confined and not result.ok and (advice := hint(result.output, access, BACKEND.SYSTEM)):
            self.log(EventKind.OUTPUT, f"{advice}\n")
            result = replace(result, output=f"{result.output}\n{advice}", hint=advice)
        seconds = round(result.seconds, 2)
        self.log(
            EventKind.EXIT, result.ending, ok=result.ok, seconds=seconds, by=by, command=shown_as or command
        )
        return result

    @contextmanager
    def launching(
        self,
        argv: list[str],
        access: Access | None = None,
        env: Mapping[str, str] | None = None,
        inbound: Inbound | None = None,
    ) -> Iterator[Launch]:
        """How to start a program in the sandbox. It must have ended before this does."""
        access = access or self.access(self.places.worktree, ())
        env, descriptors = self._environment(access) | dict(env or {}), []
        if inbound:
            access, env = replace(access, listens=inbound.port), env | {"PORT": str(inbound.port)}
            if inbound.is_private:
                argv = inbound.wrap(argv, access.ports)
                descriptors.append(inbound.inside.fileno())
        with ExitStack() as stack:
            if not self._has_mounts:
                stack.enter_context(self._private_git_in_place())
            elif access.ports and not access.network:
                relay = stack.enter_context(closing(PortRelay(access.ports)))
                argv = relay.wrap(argv)
                descriptors.append(relay.inside.fileno())
            cwd = access.cwd if access.cwd.is_dir() else self.places.worktree
            yield Launch(BACKEND.wrap(argv, access) if self.confined else argv, cwd, env, descriptors)

    @property
    def has_own_loopback(self) -> bool:
        return self._has_mounts and not self.grants.network

    @property
    def _has_mounts(self) -> bool:
        return self.confined and BACKEND is bubblewrap

    @contextmanager
    def _private_git_in_place(self) -> Iterator[None]:
        """Where no mount can cover the worktree's .git file, it is swapped while the command runs."""
        self.places.point_git_at(self.places.private_git)
        try:
            yield
        finally:
            self.places.point_git_at(self.places.git)

    def access(
        self, cwd: Path, locked: Sequence[str], *, hidden: Sequence[str] = (), setup: bool = False
    ) -> Access:
        places, network = self.places, setup or self.grants.network
        toolchains = toolchain_directories(search_path(), Path.home())
        readable = {*toolchains, *map(Path, self.grants.read), *(certificate_paths() if network else ())}
        protected = [places.context, *(places.worktree / path for path in locked)]
        if not setup:
            protected += [
                places.private_git / "config",
                places.private_git / "hooks",
                places.worktree / HUSKY,
            ]
        writable = (
            places.worktree,
            places.private_git,
            places.sandbox_home,
            places.reports,
            places.project.cache,
        )
        return Access(
            cwd=cwd,
            readable=(*outermost(readable), places.project.clone / ".git" / "objects"),
            writable=writable,
            protected=tuple(_real(protected)),
            hidden=(self.home.data, self.home.workspace, *credential_files(toolchains), *self.files(hidden)),
            temporary=places.temporary,
            git_pointer=places.worktree / ".git",
            private_git_pointer=places.private_git_pointer,
            network=network,
            ports=tuple(self.grants.ports),
            sockets=tuple(map(Path, self.grants.sockets)),
        )

    def files(self, names: Sequence[str]) -> tuple[Path, ...]:
        """Those of the worktree's files that exist, with links followed for as long as they stay in it."""
        paths = ((self.places.worktree / name).resolve() for name in names)
        return tuple(path for path in paths if path.is_relative_to(self.places.worktree) and path.is_file())

    def _environment(self, access: Access) -> dict[str, str]:
        roots = dict.fromkeys((access.cwd, self.places.worktree))
        programs = [str(root / directory) for root in roots for directory in PROJECT_PROGRAMS]
        return environment(
            worktree=self.places.worktree,
            cache=self.places.project.cache,
            network=access.network,
            granted=self.grants.env,
        ) | {
            "PATH": os.pathsep.join([*programs, search_path()]),
            "HOME": str(self.places.sandbox_home),
            "TMPDIR": "/tmp" if self._has_mounts else str(access.temporary),
        }


def _real(paths: Iterable[Path]) -> list[Path]:
    """A command may have put a link in a path's place, and mounting that would expose its target."""
    return [path for path in paths if path.exists() and path.resolve() == path]
