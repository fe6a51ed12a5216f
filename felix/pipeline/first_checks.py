"""The checks on untouched code. They run before any model is paid, or beside it once known to work."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from felix.domain.events import EventKind
from felix.domain.stops import Blocked, BlockKind, StopSignal
from felix.domain.text import last_lines
from felix.pipeline.baselines import baseline, seconds_to_baseline
from felix.pipeline.job import Job
from felix.pipeline.setup import note_provisioned
from felix.proof.baseline import hides_new_failures, why_unfit

WORTH_OVERLAPPING_SECONDS = 3


def try_checks(job: Job, *, afresh: bool = False) -> None:
    progress, branch = job.progress, job.work.base_branch
    for check in job.project.checks:
        if not (job.worktree.path / check.dir).is_dir():
            raise Blocked(
                BlockKind.SETUP, f"The check `{check.command}` runs in {check.dir}, which {branch} lacks."
            )
        result = baseline(job, check, afresh=afresh, announce=True)
        note_provisioned(job, result.leftovers)
        if reason := why_unfit(check, result, branch):
            raise Blocked(BlockKind.SETUP, reason)
        if hides_new_failures(check, result) and check.label not in progress.warned_about:
            progress.warned_about.append(check.label)
            raise Blocked(
                BlockKind.SETUP,
                f"`{check.label}` already fails on {branch} and gives only an exit status, so a new failure "
                "would not show. Resume to go on: the ticket must then make it pass."
                f"\n\n{last_lines(result.output)}",
            )
    progress.owes_first_checks = False


def can_overlap(job: Job) -> bool:
    """Only checks that have worked on an earlier commit, with this same setup."""
    expected = [seconds_to_baseline(job, check) for check in job.project.checks]
    is_slow = None not in expected and sum(filter(None, expected)) > WORTH_OVERLAPPING_SECONDS
    return is_slow and job.confined


@contextmanager
def checks_alongside(job: Job) -> Iterator[None]:
    """Their events are held back, so that two commands' output does not mix in the log."""
    if not job.progress.owes_first_checks:
        yield
        return
    held: list[tuple[EventKind, str, dict[str, Any]]] = []
    telling = threading.Lock()
    apart = replace(job, stop=StopSignal(), log=lambda kind, text, /, **data: held.append((kind, text, data)))

    def finish() -> None:
        with telling:
            job.stop.wait_for(checking)
            job.finish_checks = None
            while held:
                kind, text, data = held.pop(0)
                job.log(kind, text, **data)

    job.log(EventKind.NOTE, "The checks run on the untouched code meanwhile.")
    with ThreadPoolExecutor(1, "felix-first-checks") as pool:
        checking, job.finish_checks = pool.submit(try_checks, apart), finish
        try:
            yield
            finish()
            checking.result()
        finally:
            job.finish_checks = None
            apart.stop.set()
