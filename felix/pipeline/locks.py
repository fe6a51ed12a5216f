"""Tests that were shown red stay as they are, unless a revision shows them red again."""

from felix.domain.events import EventKind
from felix.domain.reports import CriterionTests
from felix.domain.text import some
from felix.pipeline.job import Job
from felix.pipeline.old_code import inline_tests_changed, overlay, run_on_old_code, steering_files
from felix.pipeline.progress import Tests
from felix.proof.files import is_test
from felix.proof.red import observe_red, why_not_red
from felix.proof.results import Outcome


def restore_locked_tests(job: Job) -> str | None:
    """The guard and the sandbox refuse most edits; this undoes any other. Returns a note for the agent."""
    tests = job.progress.tests
    if not tests.locked_in:
        return None
    tree = job.worktree.snapshot()
    altered = [path for path in job.changed_paths(tests.locked_in, tree) if path in tests.locked]
    if not altered:
        return None
    job.worktree.restore(job.clone.overlay(tree, tests.locked_in, altered, job.places.private))
    note = f"These tests are locked, so the changes to them were undone: {some(altered)}."
    job.log(EventKind.NOTE, note)
    return note


def why_no_longer_red(job: Job, judged: str, tree: str, claims: list[CriterionTests]) -> str | None:
    """Run a revision's tests on the old code. If they still show the change, they are locked anew."""
    tests = job.progress.tests
    if tests.old_code is None or tests.before_writing:
        return None
    revised = tests.model_copy(deep=True)
    for claim in revised.claims:
        claim.tests = [name for name in claim.tests if not tests.is_retired(name)]
    kept = [old for old in revised.claims if all(old.criterion != new.criterion for new in claims)]
    revised.claims = sorted([*kept, *claims], key=lambda claim: claim.criterion)
    revised.red.must_pass = [test for test in tests.red.must_pass if not tests.is_retired(test)]
    written = job.changed_paths(judged, tree)
    whole = sorted({*filter(is_test, written), *steering_files(job, written)})
    inline = inline_tests_changed(job, judged, tree)
    revised.locked = sorted({*tests.locked, *filter(is_test, written)} & set(job.clone.files(tree)))
    revised.locked_in, revised.old_code = tree, overlay(job, tests.old_code, tree, whole, inline)
    if (whole or inline or revised.names != tests.names) and (problem := _show_red(job, revised)):
        return problem
    job.progress.tests = revised
    return None


def _show_red(job: Job, tests: Tests) -> str | None:
    assert tests.old_code is not None
    results = (
        run_on_old_code(job, tests.old_code, "Revised tests on the old code", tests.names)
        if tests.names
        else []
    )
    red = observe_red(tests.names, tests.locked, results)
    lost = [
        name
        for name, was in tests.red.before.items()
        if (name not in red.before or (was is Outcome.FAILED and red.before[name] is Outcome.PASSED))
        and not tests.is_retired(name)
    ]
    if lost:
        return (
            f"These tests showed the change, and no longer do: {some(lost)}. "
            "Put them back, or list them in `retired` with the reason."
        )
    if tests.names and (problem := why_not_red(red, tests.locked, results)):
        return problem
    red.must_pass = sorted({*red.must_pass, *tests.red.must_pass})
    tests.red, tests.revised_in = red, sorted({*tests.revised_in, job.revision.number})
    if tests.names:
        job.log(
            EventKind.VERDICT,
            "Red: the revised tests fail on the old code.",
            ok=True,
            proof="red",
            tests=red.before,
        )
    return None
