"""Rule out a green that comes from bending the tests, their settings or their environment."""

import re
from collections import Counter
from collections.abc import Sequence

from felix.domain.text import some
from felix.pipeline.baselines import run_check
from felix.pipeline.job import Job
from felix.pipeline.old_code import (
    inline_tests_changed,
    named_files,
    overlay,
    run_on_old_code,
    steering_files,
)
from felix.proof.files import (
    is_manifest,
    is_test,
    is_test_machinery,
    runner_settings,
    split_inline_tests,
    touched,
)
from felix.proof.green import judge_named
from felix.proof.red import observe_red
from felix.proof.results import Outcome


def why_rigged(job: Job, tree: str, changed: Sequence[str]) -> str | None:
    """Red must still hold with the tests, their settings and the installed packages as they are now."""
    tests = job.progress.tests
    if not tests.red.holds or not (old_code := tests.old_code):
        return None
    since_red = sorted(set(job.changed_paths(old_code, tree)) & set(changed))
    steering = [
        path
        for path in steering_files(job, since_red)
        if not is_manifest(path)
        or len({runner_settings(job.clone.read(each, path)) for each in (old_code, tree)}) > 1
    ]
    hosts = [path for path in since_red if path in named_files(job) or path.endswith(".rs")]
    if gutted := [path for path in hosts if _lost_lines(job, path, old_code, tree)]:
        return f"Lines of the named tests in {some(gutted)} were changed or removed. Put them back."
    inline = [path for path in inline_tests_changed(job, old_code, tree) if path in since_red]
    if not steering and not inline and any(map(is_manifest, since_red)):
        return None  # A new version of a dependency may be the whole fix.
    as_now = overlay(job, old_code, tree, steering, inline)
    results = run_on_old_code(job, as_now, "The old code again, to rule out a rigged test")
    again = observe_red(tests.names, tests.locked, results).before
    # An import error hides which tests would have failed, so then any one of them will do.
    turned = [
        name for name, was in tests.red.before.items() if was is Outcome.FAILED and not again[name].is_red
    ]
    if not turned and any(outcome.is_red for outcome in again.values()):
        return _why_passing_by_other_means(job, tree, steering)
    culprits = some([*steering, *inline]) or "the environment"
    return (
        f"With the changes to {culprits}, these tests no longer fail on the old code, so they prove nothing: "
        f"{some(turned or tests.names)}. Undo whatever weakens or bypasses them."
    )


def _why_passing_by_other_means(job: Job, tree: str, steering: Sequence[str]) -> str | None:
    """A test that cannot be imported is red on the old code however rigged, so it is tried on the new."""
    tests = job.progress.tests
    suspects = [path for path in steering if is_test_machinery(path) and path not in tests.locked]
    if not suspects or Outcome.BROKEN not in tests.red.before.values() or not tests.old_code:
        return None
    as_at_red = job.clone.overlay(tree, tests.old_code, suspects, job.places.private)
    purpose, files = "The new code, with the tests' helpers as they were", named_files(job)
    checks = job.project.test_checks
    results = [
        run_check(job, check, as_at_red, "new", purpose, files) for check in touched(checks, files) or checks
    ]
    if not judge_named(tests.red.model_copy(update={"must_pass": []}), results).problems:
        return None
    return (
        f"The named tests pass only with your changes to {some(suspects)}, so they do not show that the code "
        "works. Undo those changes. If the tests truly need them, say so in `wrong_test`."
    )


def _lost_lines(job: Job, path: str, old_code: str, tree: str) -> bool:
    """A test inside a source file, such as a doctest, cannot be locked. What was written for it must stay."""
    before, red, now = (job.clone.read(each, path) for each in (job.work.baseline, old_code, tree))
    written = set(Counter(map(str.strip, red.splitlines())) - Counter(map(str.strip, before.splitlines())))
    if split_inline_tests(path, red)[1]:
        # A Rust test's body may have to change for it to compile. It is run on the old code again.
        written = {line for line in written if re.match(r"(async )?fn ", line)}
    return not is_test(path) and not written <= set(map(str.strip, now.splitlines()))
