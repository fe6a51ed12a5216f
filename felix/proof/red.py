"""Red: a named test fails on the old code."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from felix.domain.text import last_lines, some
from felix.proof.results import CheckResult, Outcome, file_of, overall


class Red(BaseModel):
    """How each named test did on the old code."""

    before: dict[str, Outcome] = {}
    by_exit_status: list[str] = []
    must_pass: list[str] = []  # Every case that ran in a named test or a locked file.

    @property
    def holds(self) -> bool:
        return any(outcome.is_red for outcome in self.before.values())


def named_cases(name: str, results: Sequence[CheckResult]) -> dict[str, Outcome]:
    return {test: outcome for result in results for test, outcome in result.cases(name).items()}


def observe_red(names: Sequence[str], locked: Sequence[str], results: Sequence[CheckResult]) -> Red:
    red = Red()
    unreadable = [result for result in results if result.tests is None]
    cases = {
        test: outcome
        for result in results
        for test, outcome in (result.tests or {}).items()
        if file_of(test) in locked
    }
    for name in names:
        if found := named_cases(name, results):
            red.before[name] = overall(found.values())
            cases |= found
        elif Outcome.BROKEN in cases.values() or any(
            result.per_test and not result.ok for result in unreadable
        ):
            # What cannot be built has no names to show. They are verified at green.
            red.before[name] = Outcome.BROKEN
        elif by_status := [result for result in unreadable if not result.per_test]:
            red.before[name] = Outcome.PASSED if all(result.ok for result in by_status) else Outcome.FAILED
            red.by_exit_status.append(name)
        else:
            red.before[name] = Outcome.MISSING
    red.must_pass = [test for test, outcome in cases.items() if outcome in (Outcome.PASSED, Outcome.FAILED)]
    return red


def why_not_red(red: Red, locked: Sequence[str], results: Sequence[CheckResult]) -> str | None:
    def named(outcome: Outcome) -> str:
        return some([name for name, before in red.before.items() if before is outcome])

    for result in results:
        if result.timed_out:
            return f"`{result.label}` {result.ending}. A new test must fail, not hang."
        for test, message in result.messages.items():
            if test in locked and re.search(r"^E +(Syntax|Indentation)Error", message, re.MULTILINE):
                return f"{test} is not valid Python, so it could never pass:\n{last_lines(message)}"
    if missing := named(Outcome.MISSING):
        return f"The project's checks ran no test by these names: {missing}."
    if skipped := named(Outcome.SKIPPED):
        return f"These tests are skipped or expected to fail, so they show nothing: {skipped}."
    if not red.holds:
        return (
            "These tests already pass on the old code, so they cannot show the change: "
            f"{named(Outcome.PASSED)}."
        )
    return None
