from felix.domain.columns import Kind
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import EXPLORER, hand_over
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.sandbox.sandbox import Limits


def explore(job: Job, agents: Agents) -> Step:
    report = agents.ask_worker(Limits(read_only=True))
    hand_over(job, EXPLORER, report.summary)
    return Step.WRITE_TESTS if job.ticket.kind is Kind.CHANGE else Step.IMPLEMENT
