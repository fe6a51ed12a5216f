"""Run an agent's own program in the ticket's sandbox, and tell what it edited."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from felix.agents.narration import log_edit
from felix.agents.runtime import Program, Ran
from felix.domain.stops import Interrupted, StopSignal
from felix.pipeline.job import Job
from felix.sandbox.environment import search_path
from felix.sandbox.process import run_process
from felix.sandbox.sandbox import Limits
from felix.sandbox.toolchains import toolchain_directories

LONGEST_SECONDS = 3600
MOST_EDITS_TOLD = 100


class _Until(StopSignal):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self._program = program

    def is_set(self) -> bool:
        return self._program.is_over()


@dataclass(frozen=True)
class SandboxHost:
    job: Job

    @property
    def scratch(self) -> Path:
        return self.job.places.private / "agent"

    def run(self, program: Program, limits: Limits) -> Ran:
        job, output = self.job, list[str]()
        if job.finish_checks:
            job.finish_checks()
        if limits.read_only:
            with job.worktree.showing(), suppress(Interrupted):
                self._launch(program, limits, output)
            return Ran("".join(output), [])
        before = job.worktree.snapshot()
        with suppress(Interrupted):
            self._launch(program, limits, output)
        after = job.worktree.snapshot()
        edited = job.changed_paths(before, after)
        for path in edited[:MOST_EDITS_TOLD]:
            _, first, rest = job.clone.diff(before, after, paths=[path]).partition("\n@@")
            log_edit(job.log, path, f"{first}{rest}".strip().splitlines(), tool="Edit")
        return Ran("".join(output), edited)

    def _launch(self, program: Program, limits: Limits, output: list[str]) -> None:
        job, worktree = self.job, self.job.places.worktree
        usual = job.sandbox.access(worktree, (*limits.locked, *job.work.submodules), hidden=program.hidden)
        access = replace(
            usual,
            readable=(
                *usual.readable,
                *toolchain_directories(str(Path(program.argv[0]).parent), Path.home()),
            ),
            writable=(*usual.writable, self.scratch),
            blanked=job.sandbox.files(program.blanked),
            network=False,
            ports=(program.port,),
            sockets=(),
        )
        # Not the worktree's programs, of which one could be named git.
        env = {**program.env, "HOME": str(self.scratch), "PATH": search_path()}
        with job.sandbox.launching(list(program.argv), access, env) as launch:
            run_process(launch, timeout=LONGEST_SECONDS, stop=_Until(program), on_text=output.append)
