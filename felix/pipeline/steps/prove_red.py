"""Run the named tests on the old code, and lock them if one fails."""

from collections.abc import Sequence

from felix.domain.events import EventKind
from felix.domain.stops import BlockKind
from felix.domain.text import count, last_lines
from felix.pipeline.agents import Agents
from felix.pipeline.baselines import is_slow
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.setup import refresh_setup
from felix.proof.files import is_manifest, is_test, steers_tests, touched
from felix.proof.red import Red, observe_red, why_not_red
from felix.proof.results import CheckResult, file_of

ATTEMPTS = 2


def prove_red(job: Job, _: Agents) -> Step:
    progress, tests = job.progress, job.progress.tests
    if failure := refresh_setup(job):
        return _send_back(
            job, f"Setup {failure.ending} after your changes.\n\n{last_lines(failure.output, 40)}"
        )
    tree = job.worktree.snapshot()
    written = _lay_tests_over_old_code(job, tree)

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
        if problem := why_not_red(tests.red, tests.locked, results):
            return _send_back(job, problem)
        failing = sum(outcome.is_red for outcome in tests.red.before.values())
        verdict = (
            f"Red: {failing} of {count(len(tests.names), 'named test')} failed on the old code, as hoped."
        )
        job.log(EventKind.VERDICT, verdict, ok=True, proof="red", tests=tests.red.before, locked=tests.locked)
    tests.locked_in, tests.before_writing, tests.attempts = tree, None, 0
    progress.feedback = None
    return Step.IMPLEMENT


def run_on_old_code(job: Job, old_code: str, purpose: str) -> list[CheckResult]:
    tests = job.progress.tests
    checks = [check for check in job.project.checks if check.role == "tests"]
    paths = [*job.changed_paths(job.work.baseline, old_code), *map(file_of, tests.names)]
    return [
        job.checks.run(check, old_code, purpose, named_files(job) if is_slow(job, check) else ())
        for check in touched(checks, paths) or checks
    ]


def named_files(job: Job) -> Sequence[str]:
    """The files that hold the named tests, or none if a name does not say."""
    files = sorted(set(map(file_of, job.progress.tests.names)))
    return files if all((job.worktree.path / file).is_file() for file in files) else ()


def _lay_tests_over_old_code(job: Job, tree: str) -> list[str]:
    """Edits to existing source are left out: breaking the code is no way to make a test fail."""
    tests = job.progress.tests
    assert tests.before_writing is not None
    written = job.changed_paths(tests.before_writing, tree)
    hosts = set(map(file_of, tests.names))
    old_files = set(job.clone.files(tests.before_writing))
    part_of_tests = [
        path
        for path in written
        if path not in old_files
        or path in hosts
        or is_manifest(path)
        or steers_tests(path, job.project.checks)
    ]
    # Test files that implement added since the last red are part of the tests as well.
    since_base = [path for path in job.changed_paths(job.work.base, tree) if is_test(path)]
    tests.old_code = job.clone.overlay(
        tests.old_code or job.work.baseline, tree, [*part_of_tests, *since_base], job.places.private
    )
    present = set(job.clone.files(tree))
    tests.locked = sorted(
        path for path in {*tests.locked, *written, *hosts} if is_test(path) and path in present
    )
    return written


def _send_back(job: Job, problem: str) -> Step:
    progress = job.progress
    job.log(EventKind.VERDICT, f"Not red. {problem}", ok=False, proof="red")
    progress.feedback = problem
    progress.tests.attempts += 1
    if progress.tests.attempts >= ATTEMPTS:
        reason = f"No test shows the change after {ATTEMPTS} attempts. {problem}"
        progress.block(BlockKind.NOT_RED, reason, resume_at=Step.WRITE_TESTS)
    return Step.WRITE_TESTS
