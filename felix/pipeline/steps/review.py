from felix.domain.events import EventKind
from felix.domain.stops import BlockKind
from felix.domain.text import count
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import (
    DIFF,
    LONGEST_INLINE,
    REVIEW_RESULT,
    hand_over,
    what_was_asked,
    write_context_file,
)
from felix.pipeline.job import Job
from felix.pipeline.progress import Step

ROUNDS = 2


def review(job: Job, agents: Agents) -> Step:
    progress, work = job.progress, job.work
    if work.passed is None or job.worktree.snapshot() != work.passed:
        return Step.PROVE_GREEN
    diff = job.clone.diff(work.base, work.passed)
    if work.reviewed == job.clone.patch_id(work.base, work.passed):
        job.log(EventKind.NOTE, "This very change has passed review already.")
        return progress.after_review

    write_context_file(job, DIFF, diff)
    report = agents.ask_reviewer(
        evidence=progress.evidence,
        diff=diff if len(diff) <= LONGEST_INLINE else None,
        changes=job.clone.changes(work.base, work.passed),
        listed=200,
        asked=what_was_asked(job, with_answers=True),
    )
    lines = [f"- {finding.severity}: {finding}" for finding in report.findings]
    hand_over(job, REVIEW_RESULT, "\n".join([report.summary, "", *lines]))
    progress.findings = report.findings
    progress.pr_title = report.pr_title
    progress.pr_description = report.pr_description

    blockers = [f"- {finding}" for finding in report.findings if finding.severity == "blocker"]
    if not blockers:
        job.log(EventKind.VERDICT, "\n".join(["Review found no blocker.", *lines]), ok=True, proof="review")
        work.reviewed = job.clone.patch_id(work.base, work.passed)
        return progress.after_review

    found = "\n".join([f"Review found {count(len(blockers), 'blocker')}:", *blockers])
    job.log(EventKind.VERDICT, found, ok=False, proof="review")
    progress.feedback = f"{found}\n\nThe whole review:\n\n{progress.context[REVIEW_RESULT]}"
    progress.review_rounds += 1
    if progress.review_rounds > ROUNDS:
        reason = f"After {count(ROUNDS, 'round')} of fixes, {found[0].lower()}{found[1:]}"
        progress.block(BlockKind.REVIEW, reason, resume_at=Step.IMPLEMENT)
    progress.cycle_limit = max(progress.cycle_limit, progress.cycle + 1)
    return Step.IMPLEMENT
