"""A ticket's predecessors conflict with each other. The agent settles that before anything else."""

from felix.domain.stops import BlockKind
from felix.domain.text import shorten, some
from felix.pipeline.agents import Agents
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.stacking import commit_join
from felix.pipeline.steps.prepare import set_up_and_try
from felix.pipeline.upstream import take_undecided, unresolved_conflicts
from felix.sandbox.sandbox import Limits

ATTEMPTS = 2


def join(job: Job, agents: Agents) -> Step:
    progress, work = job.progress, job.work
    if len(work.parents) > 1:
        report = agents.ask_worker(Limits())
        take_undecided(job)
        tree = job.worktree.snapshot()
        if left := unresolved_conflicts(job, tree):
            progress.tests.attempts += 1
            if progress.tests.attempts >= ATTEMPTS:
                reason = (
                    f"The tickets that this one builds on conflict in {some(left)}, and markers remain there."
                )
                progress.block(BlockKind.QUESTION, reason, resume_at=Step.JOIN)
            return Step.JOIN
        progress.tests.attempts = 0
        work.decided.append(f"the branches that it builds on disagreed. {shorten(report.summary, 500)}")
        commit_join(job, tree)
        job.worktree.point_at(work.baseline)
        job.save()
        job.sandbox.run(f"git reset -q {work.baseline}", by="felix", timeout=120)
    set_up_and_try(job)
    return Step.EXPLORE
