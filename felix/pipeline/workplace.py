"""What an agent is given to work with."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from felix.agents.runtime import Workplace
from felix.domain.reports import Report
from felix.domain.spending import Budget, Usage
from felix.pipeline.hosting import SandboxHost
from felix.pipeline.job import Job
from felix.pipeline.outputs import for_the_model
from felix.pipeline.provision import place_of_copy
from felix.pipeline.setup import run_setup
from felix.pipeline.templates import render
from felix.sandbox.process import Completed
from felix.sandbox.sandbox import Limits

SHELL = "Run a bash command at the worktree's root, in a sandbox with no network. Each call is a new shell."
WRITE_REFUSED = re.compile("read-only file system|EROFS|operation not permitted", re.IGNORECASE)


def workplace(job: Job, budget: Budget, model: str | None, meter: Callable[[Usage], None]) -> Workplace:
    return Workplace(
        worktree=job.places.worktree,
        system_prompt=render("system"),
        shell=lambda command, limits: _shown(job, _shell(job, command, limits)),
        shell_description=SHELL,
        report_type=Report,
        setup=lambda: _shown(job, run_setup(job, by="agent")),
        host=SandboxHost(job),
        unreadable=tuple(place_of_copy(Path(source)) for source in job.project.grants.copies),
        frozen=tuple(job.work.submodules),
        redact=job.redact,
        budget=budget,
        meter=meter,
        model=model,
        silence_seconds=job.settings.silence_seconds,
        log=job.log,
        stop=job.stop,
        has_guidance=job.desk.has_guidance,
    )


def _shown(job: Job, result: Completed) -> Completed:
    return replace(result, output=for_the_model(job, result.output, has_failed=not result.ok))


def _shell(job: Job, command: str, limits: Limits) -> Completed:
    """A stage that only reads may still build and run tests, so what it writes is undone, not refused."""
    run = partial(job.sandbox.run, command, by="agent", timeout=job.settings.command_seconds)
    if finish_checks := job.finish_checks:
        # They are using the worktree, so a command that has to write to it waits for them.
        result = run(locked=["."])
        if not WRITE_REFUSED.search(result.output):
            return result
        finish_checks()
    with job.worktree.showing() if limits.read_only else nullcontext() as before:
        result = run(locked=(*limits.locked, *job.work.submodules))
        if before and job.worktree.snapshot() != before:
            return replace(
                result,
                output=f"{result.output}\n[This stage only reads, so its changes to files were undone.]",
            )
    return result
