"""Bring the work up to date, run the hooks and the checks, and believe only what they say."""

from functools import partial

from felix.domain.events import EventKind
from felix.domain.projects import Check
from felix.domain.stops import BlockKind
from felix.domain.text import count, last_lines, some
from felix.pipeline.agents import Agents
from felix.pipeline.baselines import baseline, is_slow, run_check
from felix.pipeline.hooks import run_hooks
from felix.pipeline.job import Job
from felix.pipeline.locks import restore_locked_tests
from felix.pipeline.markdown import fenced
from felix.pipeline.old_code import named_files, steering_files
from felix.pipeline.outputs import for_the_model
from felix.pipeline.progress import Step
from felix.pipeline.rigging import why_rigged
from felix.pipeline.setup import refresh_setup, set_aside_strays
from felix.pipeline.summary import record_evidence
from felix.pipeline.upstream import merge_upstream, take_undecided, unresolved_conflicts
from felix.proof.files import touched
from felix.proof.green import Trial, Verdict, judge_named, judge_rest


def prove_green(job: Job, agents: Agents) -> Step:
    progress = job.progress
    job.work.passed = progress.evidence = None
    notes = [restore_locked_tests(job), set_aside_strays(job)]
    if not progress.is_entry:  # Entrants are judged on the same base.
        merge_upstream(job)
    tree = job.worktree.snapshot()
    if tree == job.clone.tree_of(job.work.base):
        reason = f"The agent changed nothing, so there is nothing to publish. {notes[1] or ''}".strip()
        progress.block(BlockKind.NO_CHANGE, reason, resume_at=Step.IMPLEMENT)

    agents.start_ahead("review")
    verdict = _make_ready(job, tree) or _judge(job, tree := job.worktree.snapshot())
    if not verdict.problems:
        job.work.passed = tree
        assert progress.evidence is not None
        job.log(EventKind.VERDICT, f"Green. {progress.evidence.headline}", ok=True, proof="green")
        return Step.REVIEW

    problems = "\n".join([*verdict.problems, *filter(None, notes)])
    job.log(EventKind.VERDICT, f"Not green. {problems}", ok=False, proof="green")
    progress.feedback = "\n\n".join(
        [problems, *(fenced(for_the_model(job, detail, has_failed=True)) for detail in verdict.details)]
    )
    if progress.cycle >= progress.cycle_limit:
        reason = f"The checks still fail after {count(progress.cycle, 'attempt')}. {problems}"
        progress.block(BlockKind.NOT_GREEN, reason, resume_at=Step.IMPLEMENT)
    return Step.IMPLEMENT


def _make_ready(job: Job, tree: str) -> Verdict | None:
    """What must hold before the checks are worth running."""
    conflicts = unresolved_conflicts(job, tree)
    marked = f"New commits were merged in, and conflict markers remain in {some(conflicts)}."
    if problems := [*filter(None, [take_undecided(job), marked * bool(conflicts)])]:
        return Verdict(problems)
    if failure := refresh_setup(job):
        return Verdict([f"Setup {failure.ending} after the changes."], [failure.output])
    failure = run_hooks(job)
    if job.progress.tests.locked_in:
        # A formatter may have rewritten a locked test. That it still fails on the old code is checked below.
        job.progress.tests.locked_in = job.worktree.snapshot()
    if failure:
        return Verdict(
            [f"A commit hook refused the commit: {last_lines(failure.output, 3)}"], [failure.output]
        )
    return None


def _judge(job: Job, tree: str) -> Verdict:
    tests = job.progress.tests
    changed = job.changed_paths(job.work.base, tree)
    checks = touched(job.project.checks, [*changed, *named_files(job)])
    if early := _named_tests_first(job, checks, tree):
        return early
    trials = [_trial(job, check, tree, changed) for check in checks]
    results = [trial.result for trial in trials if trial.check.role == "tests"]
    verdict = judge_named(tests.red, results)
    if not verdict.problems:
        verdict = judge_rest(trials, [each.test for each in tests.retired], tests.red)
    if not verdict.problems and (rigged := why_rigged(job, tree, changed)):
        verdict.problems.append(rigged)
    if verdict.problems and tests.names and len(steering_files(job, changed)) == len(changed):
        verdict.problems.append("The agent has changed nothing but tests.")
    record_evidence(job, tree, trials, verdict, changed)
    return verdict


def _named_tests_first(job: Job, checks: list[Check], tree: str) -> Verdict | None:
    """A slow suite waits until the named tests pass."""
    tests = job.progress.tests
    checks = [check for check in checks if check.role == "tests"]
    if not tests.red.before or not named_files(job) or not all(is_slow(job, check) for check in checks):
        return None
    if not all(baseline(job, check).per_test for check in checks):
        return None
    results = [
        run_check(job, check, tree, "new", "Named tests on the new code", named_files(job))
        for check in checks
    ]
    verdict = judge_named(tests.red.model_copy(update={"must_pass": []}), results)
    return verdict if verdict.problems else None


def _trial(job: Job, check: Check, tree: str, changed: list[str]) -> Trial:
    base = job.clone.tree_of(job.work.base)
    return Trial(
        check=check,
        changed=changed,
        baseline=baseline(job, check),
        result=run_check(job, check, tree, "new", "On the new code"),
        again=partial(run_check, job, check, tree, "new", "Again, in case it is flaky"),
        on_base=partial(run_check, job, check, base, "base", f"On {job.work.base_branch}, to compare"),
    )
