"""Green: every named test ran and passed, and nothing that passed before has stopped passing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from felix.domain.projects import Check
from felix.domain.text import count, shorten, some
from felix.proof.red import Red, named_cases
from felix.proof.results import CheckResult, Outcome, file_of, overall, stands_for

SHOWN_FAILURES = 8


@dataclass(frozen=True)
class Trial:
    """One check's result on the change, and the means to look again. Both callables take test files."""

    check: Check
    changed: Sequence[str]
    baseline: CheckResult
    result: CheckResult
    again: Callable[[Sequence[str]], CheckResult]
    on_base: Callable[[Sequence[str]], CheckResult]


@dataclass
class Verdict:
    problems: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    failing_on_base: list[str] = field(default_factory=list)

    def fail(self, problem: str, detail: str) -> None:
        self.problems.append(problem)
        if detail:
            self.details.append(detail)


def judge_named(red: Red, results: Sequence[CheckResult]) -> Verdict:
    """No retry here: a test that proves the ticket only sometimes proves nothing."""
    outcomes = {
        name: overall(named_cases(name, results).values())
        for name in red.before
        if name not in red.by_exit_status
    }
    wrong: dict[str, Outcome] = {
        name: outcome for name, outcome in outcomes.items() if outcome is not Outcome.PASSED
    }
    for test in red.must_pass:
        outcome = overall(result.outcome_of(test) for result in results)
        if outcome is not Outcome.PASSED and not any(stands_for(name, test) for name in wrong):
            wrong[test] = outcome
    verdict = Verdict()
    _report(verdict, wrong, results)
    if any(red.before.get(name) is Outcome.BROKEN for name, now in wrong.items() if now is Outcome.MISSING):
        verdict.details.append(
            "If the test ran under another name, report the whole `tests` list again, corrected."
        )
    return verdict


def judge_rest(trials: Sequence[Trial], retired: Sequence[str], red: Red) -> Verdict:
    verdict = Verdict()
    for trial in trials:
        if trial.result.timed_out or (trial.result.per_test and trial.result.tests is None):
            verdict.fail(
                f"`{trial.check.label}` {trial.result.ending} with no report of its tests.",
                trial.result.output,
            )
        elif trial.result.per_test:
            _judge_tests(verdict, trial, retired)
        elif not trial.result.ok:
            _judge_status(verdict, trial, carries_proof=bool(red.by_exit_status))
    return verdict


def _judge_status(verdict: Verdict, trial: Trial, *, carries_proof: bool) -> None:
    label, is_tests = trial.check.label, trial.check.role == "tests"
    if not is_tests and not trial.baseline.ok:
        if new := _new_complaints(trial.result.output, trial.on_base(()).output, trial.changed):
            verdict.fail(f"`{label}` has new complaints about the changed files.", "\n".join(new))
        else:
            verdict.failing_on_base.append(label)
    elif is_tests and carries_proof:
        verdict.fail(f"`{label}` {trial.result.ending}.", trial.result.output)
    elif is_tests and trial.again(()).ok:
        verdict.flaky.append(label)
    elif trial.baseline.ok and not trial.on_base(()).ok:
        verdict.failing_on_base.append(label)
    else:
        verdict.fail(f"`{label}` {trial.result.ending}.", trial.result.output)


def _new_complaints(now: str, before: str, changed: Sequence[str]) -> list[str]:
    """A linter's new lines about a changed file. Line numbers move, so digits are ignored."""
    names = {PurePosixPath(path).name for path in changed}
    known = Counter(re.sub(r"[\d\s]", "", line) for line in before.splitlines())
    new = []
    for line in now.splitlines():
        known[shape := re.sub(r"[\d\s]", "", line)] -= 1
        if known[shape] < 0 and not names.isdisjoint(re.split(r"[^\w.-]+", line)):
            new.append(line)
    return new


def _judge_tests(verdict: Verdict, trial: Trial, retired: Sequence[str]) -> None:
    baseline, result = trial.baseline, trial.result
    verdict.failing_on_base += baseline.failing
    suspects = {
        test: result.outcome_of(test) for test in result.failing if not baseline.outcome_of(test).is_red
    }
    for test, before in (baseline.tests or {}).items():
        now = result.outcome_of(test)
        is_gone = before is Outcome.PASSED and now in (Outcome.SKIPPED, Outcome.MISSING, Outcome.BROKEN)
        if is_gone and file_of(test) not in suspects and not any(stands_for(name, test) for name in retired):
            suspects[test] = now

    if failed := [test for test, outcome in suspects.items() if outcome is Outcome.FAILED]:
        again = trial.again(_files(failed))
        for test in failed:
            if again.outcome_of(test) is Outcome.PASSED:
                verdict.flaky.append(test)
                del suspects[test]
    if known := [test for test in suspects if baseline.outcome_of(test) is not Outcome.SKIPPED]:
        base = trial.on_base(_files(known))
        for test in known if base.tests else ():
            if suspects[test].is_red and base.outcome_of(test).is_red:
                verdict.failing_on_base.append(test)
                del suspects[test]
            elif not suspects[test].is_red and base.outcome_of(test) is suspects[test]:
                del suspects[test]  # The base branch has dropped it too.
    _report(verdict, suspects, [result])
    if baseline.ok and not result.ok and not result.failing and not suspects:
        verdict.fail(f"`{trial.check.label}` {result.ending}, though no test failed.", result.output)


def _files(tests: Sequence[str]) -> list[str]:
    return sorted(set(map(file_of, tests)))


def _report(verdict: Verdict, wrong: dict[str, Outcome], results: Sequence[CheckResult]) -> None:
    for outcome in dict.fromkeys(wrong.values()):
        tests = [test for test, each in wrong.items() if each is outcome]
        messages = [
            f"--- {test}\n{message}"
            for result in results
            for test, message in result.messages.items()
            if any(stands_for(name, test) or file_of(name) == test for name in tests)
        ]
        if not messages:
            messages = [
                shorten(result.output, 4000) for result in results if result.tests is None or not result.ok
            ]
        verdict.fail(
            f"{count(len(tests), 'test')} {_WORDS[outcome]}: {some(tests)}.",
            "\n\n".join(messages[:SHOWN_FAILURES]),
        )


_WORDS = {
    Outcome.FAILED: "failed",
    Outcome.BROKEN: "could not be imported or built",
    Outcome.SKIPPED: "got skipped",
    Outcome.MISSING: "did not run (deleted, renamed or deselected)",
}
