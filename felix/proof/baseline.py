"""Whether a check, run on untouched code, is fit to judge a change."""

from felix.domain.projects import Check
from felix.domain.text import last_lines
from felix.proof.results import CheckResult, Outcome

COMMAND_NOT_RUNNABLE = (126, 127)


def why_unfit(check: Check, result: CheckResult, branch: str) -> str | None:
    outcomes = set((result.tests or {}).values())
    if result.timed_out:
        problem = f"{result.ending}. Raise the check's timeout"
    elif result.exit_code in COMMAND_NOT_RUNNABLE:
        problem = "could not be started, because a command is missing"
    elif result.per_test and result.tests is None:
        problem = f"{result.ending} without running any test"
    elif result.per_test and not outcomes and not check.may_be_empty:
        problem = "collects no tests"
    elif result.per_test and outcomes == {Outcome.BROKEN}:
        problem = "cannot load any of its test files"
    else:
        return None
    return f"On {branch}, the check `{check.label}` {problem}.\n\n{last_lines(result.output)}".strip()


def hides_new_failures(check: Check, result: CheckResult) -> bool:
    """Tests that fail already, and tell only their exit status, would look the same after any change."""
    return check.role == "tests" and not result.per_test and not result.ok
