"""What the checks said before the change. Tickets that start from one commit share the answer."""

import hashlib
from collections.abc import Sequence

from felix.domain.events import EventKind
from felix.domain.projects import Check
from felix.home.turns import taking_turns
from felix.pipeline.job import Job
from felix.proof.baseline import hides_new_failures, why_unfit
from felix.proof.checks import Code
from felix.proof.results import CheckResult

QUICK_SUITE_SECONDS = 15
ANY_COMMIT = "any"


def baseline(job: Job, check: Check, *, afresh: bool = False, announce: bool = False) -> CheckResult:
    work, key = job.work, _key(job, check, job.work.baseline)
    if not afresh and key in job.known_baselines:
        return job.known_baselines[key]
    purpose = f"On {work.base_branch}, before any change"
    with taking_turns(key, job.stop):
        if not afresh and (cached := job.baselines.get(key)):
            result = CheckResult.model_validate(cached)
            if announce:
                job.log(
                    EventKind.CHECK, f"{purpose}: {result.summary} (known)", check=check.label, ok=result.ok
                )
        else:
            result = job.checks.run(check, job.clone.tree_of(work.baseline), "base", purpose)
            # A broken environment may be mended without any change to the key.
            if not why_unfit(check, result, work.base_branch) and not hides_new_failures(check, result):
                job.baselines.put(key, job.redact.within(result.model_dump(exclude={"output", "messages"})))
                job.baselines.put(_key(job, check, ANY_COMMIT), result.seconds)
    job.known_baselines[key] = result
    return result


def seconds_to_baseline(job: Job, check: Check) -> float | None:
    """Judged by its last run. None if it has never worked."""
    is_known = job.baselines.get(_key(job, check, job.work.baseline))
    seconds: float | None = 0 if is_known else job.baselines.get(_key(job, check, ANY_COMMIT))
    return seconds


def _key(job: Job, check: Check, commit: str) -> str:
    project = job.project
    parts = (
        project.directory,
        commit,
        project.setup,
        project.grants.model_dump_json(),
        check.model_dump_json(),
    )
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def is_slow(job: Job, check: Check) -> bool:
    """A quick suite is cheaper to run whole than to run twice."""
    return baseline(job, check).seconds > QUICK_SUITE_SECONDS


def run_check(
    job: Job, check: Check, tree: str, code: Code, purpose: str, focus: Sequence[str] = ()
) -> CheckResult:
    result = job.checks.run(check, tree, code, purpose, focus if is_slow(job, check) else ())
    # A check that named its tests before cannot get by with an exit status now.
    result.per_test |= baseline(job, check).per_test
    return result
