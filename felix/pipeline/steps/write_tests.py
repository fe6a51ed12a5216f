from felix.domain.events import EventKind
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import TEST_FILES, hand_over
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.templates import render
from felix.sandbox.sandbox import Limits


def write_tests(job: Job, agents: Agents) -> Step:
    progress, tests = job.progress, job.progress.tests
    if not job.project.test_checks:
        job.log(
            EventKind.NOTE, "The project has no test command, so this change will not be proven by tests."
        )
        return Step.IMPLEMENT
    tests.locked_in = None
    if tests.before_writing is None:
        tests.before_writing = job.worktree.snapshot()
        job.save()
    report = agents.ask_worker(Limits())
    tests.claims = report.claims_for(job.ticket.goals)
    tests.retire(report.retired)
    progress.feedback = None
    hand_over(job, TEST_FILES, render("test-files", summary=report.summary, claims=tests.claims))
    return Step.PROVE_RED
