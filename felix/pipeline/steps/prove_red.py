"""Run the named tests on the old code, and lock them if one fails."""

import re

from felix.domain.events import EventKind
from felix.domain.stops import BlockKind
from felix.domain.text import count, last_lines
from felix.pipeline.agents import Agents
from felix.pipeline.job import Job
from felix.pipeline.old_code import lay_tests_over_old_code, run_on_old_code, why_only_helpers_were_missing
from felix.pipeline.progress import Step
from felix.pipeline.setup import refresh_setup
from felix.proof.red import Red, observe_red, why_not_red
from felix.proof.results import Outcome

ATTEMPTS = 2


def prove_red(job: Job, _: Agents) -> Step:
    progress, tests = job.progress, job.progress.tests
    if failure := refresh_setup(job):
        return _send_back(
            job, f"Setup {failure.ending} after your changes.\n\n{last_lines(failure.output, 40)}"
        )
    tree = job.worktree.snapshot()
    written = lay_tests_over_old_code(job, tree)

    if not tests.names:
        if not any(claim.untestable for claim in tests.claims):
            wrote = "named no test" if written else "changed nothing and named no test"
            return _send_back(job, f"The agent {wrote}, and gave no reason why the ticket cannot be tested.")
        tests.red = Red()
        job.log(
            EventKind.VERDICT,
            "Nothing here can be tested, so the change will not be proven by tests.",
            ok=None,
        )
    else:
        assert tests.old_code is not None
        results = run_on_old_code(job, tests.old_code, "New tests on the old code")
        tests.red = observe_red(tests.names, tests.locked, results)
        for name in tests.red.by_exit_status:
            if not _is_written_down(job, name, tests.old_code):
                tests.red.before[name] = Outcome.MISSING
        problem = why_not_red(tests.red, tests.locked, results)
        if problem := problem or why_only_helpers_were_missing(job, tree, written):
            return _send_back(job, problem)
        failing = sum(outcome.is_red for outcome in tests.red.before.values())
        verdict = f"Red: {failing} of {count(len(tests.names), 'named test')} failed on the old code."
        job.log(EventKind.VERDICT, verdict, ok=True, proof="red", tests=tests.red.before, locked=tests.locked)
    tests.locked_in, tests.before_writing, tests.attempts = tree, None, 0
    progress.feedback = None
    return Step.IMPLEMENT


def _is_written_down(job: Job, name: str, tree: str) -> bool:
    """An exit status cannot show that a test ran, but its name must at least occur somewhere."""
    last = re.split(r"::| > |/", name)[-1].partition("[")[0]
    places = "\n".join([*job.clone.files(tree), *(check.command for check in job.project.checks)])
    return last in places or bool(job.clone.containing(tree, {last, last.rpartition(".")[2]}))


def _send_back(job: Job, problem: str) -> Step:
    progress = job.progress
    job.log(EventKind.VERDICT, f"Not red. {problem}", ok=False, proof="red")
    progress.feedback = problem
    progress.tests.attempts += 1
    if progress.tests.attempts >= ATTEMPTS:
        reason = f"No test shows the change after {ATTEMPTS} attempts. {problem}"
        progress.block(BlockKind.NOT_RED, reason, resume_at=Step.WRITE_TESTS)
    return Step.WRITE_TESTS
