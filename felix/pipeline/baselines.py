"""What the checks said before the change. Tickets that start from one commit share the answer."""

import hashlib
import threading
import weakref

from felix.domain.events import EventKind
from felix.domain.projects import Check
from felix.pipeline.job import Job
from felix.proof.baseline import hides_new_failures, why_unfit
from felix.proof.results import CheckResult

QUICK_SUITE_SECONDS = 15
_computing: weakref.WeakValueDictionary[str, threading.Semaphore] = weakref.WeakValueDictionary()
_computing_guard = threading.Lock()


def baseline(job: Job, check: Check, *, announce: bool = False) -> CheckResult:
    project, work = job.project, job.work
    parts = (
        project.directory,
        work.baseline,
        project.setup,
        project.grants.model_dump_json(),
        check.model_dump_json(),
    )
    key = hashlib.sha256("\0".join(parts).encode()).hexdigest()
    purpose = f"On {work.base_branch}, before any change"
    with _computing_guard:
        turn = _computing.setdefault(key, threading.Semaphore())
    while not turn.acquire(timeout=0.1):
        job.stop.check()
    try:
        if cached := job.baselines.get(key):
            result = CheckResult.model_validate(cached)
            if announce:
                job.log(
                    EventKind.CHECK, f"{purpose}: {result.summary} (known)", check=check.label, ok=result.ok
                )
            return result
        result = job.checks.run(check, job.clone.tree_of(work.baseline), purpose)
        # A broken environment may be mended without any change to the key.
        if not why_unfit(check, result, work.base_branch) and not hides_new_failures(check, result):
            job.baselines.put(key, job.redact.within(result.model_dump(exclude={"output", "messages"})))
        return result
    finally:
        turn.release()


def is_slow(job: Job, check: Check) -> bool:
    """A quick suite is cheaper to run whole than to run twice."""
    return baseline(job, check).seconds > QUICK_SUITE_SECONDS
