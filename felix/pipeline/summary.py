"""Gather a run's evidence for the reviewer, the card and the pull request."""

from collections.abc import Sequence

from felix.domain.text import some
from felix.pipeline.hooks import has_hooks
from felix.pipeline.job import Job
from felix.pipeline.old_code import inline_tests_changed
from felix.proof.evidence import CheckSummary, assess, criterion_rows
from felix.proof.files import bears_on_checks
from felix.proof.green import Trial, Verdict


def record_evidence(
    job: Job, tree: str, trials: Sequence[Trial], verdict: Verdict, changed: Sequence[str]
) -> None:
    tests = job.progress.tests
    results = [trial.result for trial in trials if trial.check.role == "tests"]
    rows = criterion_rows(job.ticket.goals, tests.claims, tests.red, results)
    evidence = assess(
        job.ticket.kind,
        rows,
        green=not verdict.problems,
        tests_ran=any(result.tests != {} for result in results),
    )
    evidence.checks = [
        CheckSummary(label=trial.check.label, before=trial.baseline.summary, after=trial.result.summary)
        for trial in trials
    ]
    named = {test for name in tests.names for result in results for test in result.cases(name)}
    evidence.failing_on_base = [test for test in verdict.failing_on_base if test not in named]
    evidence.flaky = verdict.flaky
    evidence.retired = tests.retired
    evidence.other_test_changes = [
        path for path in changed if path not in tests.locked and bears_on_checks(path, job.project.checks)
    ]
    evidence.other_test_changes += [
        path for path in inline_tests_changed(job, tests.old_code or job.work.base, tree) if path in changed
    ]
    if tests.rewritten_because:
        evidence.disclosures.append(
            "The tests were rewritten during implement, and shown red again. The reason: "
            f"{tests.rewritten_because}"
        )
    if tests.revised_in and tests.names:
        numbers = ", ".join(map(str, tests.revised_in))
        evidence.disclosures.append(f"The tests were changed in revision {numbers}, and shown red again.")
    evidence.disclosures += [
        f"The agent settled a conflict: {each.rstrip('.')}." for each in job.work.decided
    ]
    if not has_hooks(job):
        if job.work.had_hooks:
            evidence.disclosures.append("This change removes or disables the commit hooks, so none ran.")
        elif (job.worktree.path / ".pre-commit-config.yaml").exists():
            evidence.disclosures.append(
                "Setup did not install the repository's pre-commit hooks, so none ran."
            )
    if by_hand := job.progress.by_hand:
        evidence.disclosures.append(
            f"A person changed these by hand, before the checks: {some(by_hand, 20)}."
        )
    if beside := job.progress.beside_dev_server:
        evidence.disclosures.append(
            f"These changed while a dev server ran, and not by the agent: {some(beside, 20)}."
        )
    if job.progress.race and job.progress.race.outcome:
        evidence.disclosures.append(job.progress.race.outcome)
    if not job.confined:
        evidence.disclosures.append("The checks ran without a sandbox.")
    job.progress.evidence = evidence
