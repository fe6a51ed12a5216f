import posixpath

from felix.domain.columns import Kind
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import EXPLORER, hand_over
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.sandbox.sandbox import Limits

MOST_FILES = 500


def explore(job: Job, agents: Agents) -> Step:
    report = agents.ask_worker(Limits(read_only=True))
    hand_over(job, EXPLORER, report.summary)
    named = (posixpath.normpath(path.strip()).removeprefix(f"{job.worktree.path}/") for path in report.files)
    job.progress.files = sorted(set(named) - {".", "/"})[:MOST_FILES]
    job.claim_files(job.progress.files)
    return Step.WRITE_TESTS if job.ticket.kind is Kind.CHANGE else Step.IMPLEMENT
