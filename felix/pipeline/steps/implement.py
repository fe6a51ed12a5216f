from felix.domain.events import EventKind
from felix.domain.stops import BlockKind
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import IMPLEMENTATION, hand_over
from felix.pipeline.job import Job
from felix.pipeline.locks import restore_locked_tests
from felix.pipeline.old_code import correct_names
from felix.pipeline.progress import Step
from felix.sandbox.sandbox import Limits


def implement(job: Job, agents: Agents) -> Step:
    progress, tests = job.progress, job.progress.tests
    report = agents.ask_worker(Limits(locked=tuple(tests.locked) if tests.locked_in else ()))
    hand_over(job, IMPLEMENTATION, report.summary)
    tests.retire(report.retired)
    job.work.message = report.commit_message or job.work.message
    progress.feedback = None
    if report.wrong_test and tests.names:
        return _return_to_tests(job, report.wrong_test)
    correct_names(job, report.claims_for(job.ticket.goals))
    return Step.PROVE_GREEN


def _return_to_tests(job: Job, objection: str) -> Step:
    progress, tests = job.progress, job.progress.tests
    restore_locked_tests(job)
    if progress.is_entry:
        reason = f"It finds a locked test wrong, and all in a race have the same tests: {objection}"
        progress.block(BlockKind.QUESTION, reason, resume_at=Step.IMPLEMENT)
    was_rewritten = tests.rewritten_because is not None
    tests.rewritten_because = f"{tests.rewritten_because} Later: {objection}" if was_rewritten else objection
    progress.feedback = f"Implement found a locked test wrong: {objection}"
    progress.cycle -= 1  # This cycle was never judged.
    if was_rewritten:
        reason = f"The agent finds a locked test wrong for the second time: {objection}"
        progress.block(BlockKind.QUESTION, reason, resume_at=Step.WRITE_TESTS)
    job.log(
        EventKind.NOTE, f"{progress.feedback} The tests are rewritten, and must fail on the old code again."
    )
    return Step.WRITE_TESTS
