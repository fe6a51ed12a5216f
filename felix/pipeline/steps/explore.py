from felix.pipeline.agents import Agents
from felix.pipeline.first_checks import checks_alongside
from felix.pipeline.handoff import EXPLORER, hand_over
from felix.pipeline.job import Job
from felix.pipeline.orientation import keep_orientation, orientation
from felix.pipeline.progress import Step
from felix.pipeline.steps.spec_and_plan import after_spec, expect_files
from felix.sandbox.sandbox import Limits


def explore(job: Job, agents: Agents) -> Step:
    with checks_alongside(job):
        report = agents.ask_worker(Limits(read_only=True), orientation=orientation(job))
    keep_orientation(job, report.orientation)
    hand_over(job, EXPLORER, report.summary)
    expect_files(job, report.files)
    return Step.SPEC if job.choices.spec else after_spec(job)
