"""Before a revision: fetch why CI failed, and the commits that the agent must build on."""

from itertools import takewhile

from felix.domain.events import EventKind
from felix.domain.stops import BlockKind
from felix.domain.text import count, last_lines, some
from felix.github.checks import failed_checks
from felix.github.status import status_of
from felix.pipeline.agents import Agents
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.redirect import drop_revision
from felix.pipeline.remote import reaching_remote
from felix.pipeline.revisions import Cause
from felix.pipeline.setup import refresh_setup
from felix.pipeline.upstream import merge_upstream

CI_FIXES = 2


def gather(job: Job, _: Agents) -> Step:
    progress, revision = job.progress, job.revision
    has_hint = progress.replies != revision.before["replies"]
    if revision.cause is Cause.CI and not _read_failures(job) and not has_hint:
        drop_revision(progress)
        progress.notice = "CI has no check that ran and failed now, so there is nothing to fix."
        job.log(EventKind.NOTE, progress.notice)
        return Step.FINISHED
    # An answer that changes no code must not push a merge, which may dismiss an approval.
    needs_base = revision.cause in (Cause.CONFLICT, Cause.STACK, Cause.CI)
    # A person's changes to the tests are judged first, apart from what the base brings.
    has_handwork = revision.judged is not None
    merge_upstream(job, with_base=needs_base and not has_handwork)
    if not job.work.conflicts and not job.work.to_decide:
        if revision.cause in (Cause.CONFLICT, Cause.STACK) and not has_handwork:
            return Step.PROVE_GREEN
        refresh_setup(job)
    return Step.REVISE


def _read_failures(job: Job) -> bool:
    progress, revision = job.progress, job.revision
    with reaching_remote("read the failed checks"):
        failures = failed_checks(job.pull, status_of(job.pull).head, job.stop)
    revision.failures = [each.model_copy(update={"excerpt": job.redact(each.excerpt)}) for each in failures]
    if not failures:
        return False
    names = some(list(map(str, failures)))
    job.log(EventKind.NOTE, f"CI failed: {names}.")
    latest_first = reversed(progress.published[progress.ci_counts_from :])
    if sum(1 for _ in takewhile(lambda each: each.cause is Cause.CI, latest_first)) >= CI_FIXES:
        progress.ci_counts_from = len(progress.published)
        excerpt = last_lines(revision.failures[0].excerpt)
        reason = f"CI still fails after {count(CI_FIXES, 'attempt')} to fix it: {names}.\n\n{excerpt}"
        progress.block(BlockKind.CI, reason.strip(), resume_at=Step.GATHER)
    return True
