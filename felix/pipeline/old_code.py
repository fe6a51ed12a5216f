"""The old code with the new tests laid over it, on which red is shown."""

import os
from collections.abc import Iterable, Sequence

from felix.domain.reports import CriterionTests
from felix.domain.text import some
from felix.pipeline.baselines import baseline, run_check
from felix.pipeline.job import Job
from felix.proof.files import (
    is_code,
    is_manifest,
    is_test,
    split_inline_tests,
    steers_tests,
    touched,
)
from felix.proof.red import observe_red, why_not_red
from felix.proof.results import CheckResult, Outcome, file_of


def lay_tests_over_old_code(job: Job, tree: str) -> list[str]:
    """Source is left out: breaking the code is no way to make a test fail."""
    tests = job.progress.tests
    assert tests.before_writing is not None
    written = job.changed_paths(tests.before_writing, tree)
    old_files, present = set(job.clone.files(tests.before_writing)), set(job.clone.files(tree))
    hosts = set(map(file_of, tests.names)) & present
    tests.locked = sorted(filter(is_test, {*tests.locked, *written, *hosts} & present))
    whole = [
        path
        for path in written
        if path in hosts or is_test(path) or is_manifest(path) or not (path in old_files or is_code(path))
    ]
    whole += steering_files(job, {*written, *job.changed_paths(job.work.base, tree)})
    tests.old_code = overlay(job, tests.old_code or job.work.baseline, tree, whole, written)
    return written


def why_only_helpers_were_missing(job: Job, tree: str, written: Sequence[str]) -> str | None:
    """New source stays off the old code. But if the tests pass with it there, it was only their helper."""
    tests = job.progress.tests
    assert tests.old_code is not None
    old_files = set(job.clone.files(tests.old_code))
    added = [path for path in written if path not in old_files]
    with_added = job.clone.overlay(tests.old_code, tree, added, job.places.private)
    if with_added == tests.old_code:
        return None
    results = run_on_old_code(job, with_added, "New tests on the old code, with their new helpers")
    if observe_red(tests.names, tests.locked, results).holds:
        return None
    return f"Given {some(added)}, these tests already pass on the old code: {some(tests.names)}."


def correct_names(job: Job, claims: list[CriterionTests]) -> None:
    """A test that could not be built had no name to check, so implement may put that name right."""
    tests = job.progress.tests
    corrected = tests.model_copy(update={"claims": claims})
    if (
        tests.old_code
        and Outcome.BROKEN in tests.red.before.values()
        and corrected.names not in ([], tests.names)
    ):
        results = run_on_old_code(job, tests.old_code, "The corrected names on the old code", corrected.names)
        red = observe_red(corrected.names, tests.locked, results)
        if not why_not_red(red, tests.locked, results):
            red.must_pass = sorted({*red.must_pass, *tests.red.must_pass})
            tests.claims, tests.red = claims, red


def steering_files(job: Job, paths: Iterable[str]) -> list[str]:
    known = (test for check in job.project.checks for test in baseline(job, check).tests or ())
    test_files = set(filter(is_test, {*map(file_of, known), *job.progress.tests.locked}))
    return sorted(path for path in paths if steers_tests(path, job.project.checks, test_files))


def run_on_old_code(job: Job, old_code: str, purpose: str, names: Sequence[str] = ()) -> list[CheckResult]:
    checks = job.project.test_checks
    paths = [*job.changed_paths(job.work.baseline, old_code), *named_files(job, names)]
    return [
        run_check(job, check, old_code, "old", purpose, named_files(job, names))
        for check in touched(checks, paths) or checks
    ]


def named_files(job: Job, names: Sequence[str] = ()) -> Sequence[str]:
    """The files that hold the named tests, or none if a name does not say."""
    files = sorted(set(map(file_of, names or job.progress.tests.names)))
    return files if all(os.path.isfile(job.worktree.path / file) for file in files) else ()  # noqa: PTH113 - never raises


def inline_tests_changed(job: Job, old: str, new: str) -> list[str]:
    def inline(tree: str, path: str) -> str:
        return split_inline_tests(path, job.clone.read(tree, path))[1]

    return [
        path
        for path in job.changed_paths(old, new)
        if path.endswith(".rs") and inline(old, path) != inline(new, path)
    ]


def overlay(job: Job, old: str, new: str, whole: Sequence[str], with_inline_tests: Sequence[str]) -> str:
    """A file that holds both code and tests gives only its tests."""
    spliced = {}
    for path in (each for each in with_inline_tests if each.endswith(".rs")):
        code, _ = split_inline_tests(path, job.clone.read(old, path))
        _, inline = split_inline_tests(path, job.clone.read(new, path))
        if code and inline:
            spliced[path] = f"{code.rstrip()}\n\n{inline}"
    return job.clone.overlay(
        old, new, [path for path in whole if path not in spliced], job.places.private, spliced
    )
