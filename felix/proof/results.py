"""What running a check yields, and how a test's name finds its results."""

import re
from collections import Counter
from enum import StrEnum
from functools import cached_property, lru_cache

from pydantic import BaseModel


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BROKEN = "does not import or build"
    SKIPPED = "skipped"
    MISSING = "did not run"

    @property
    def is_red(self) -> bool:
        return self in (Outcome.FAILED, Outcome.BROKEN)


class CheckResult(BaseModel):
    """`tests` is keyed by `path/in/repository::name`, and is None if only the exit status is known."""

    label: str
    exit_code: int
    ok: bool
    ending: str
    seconds: float = 0
    timed_out: bool = False
    per_test: bool = False
    tests: dict[str, Outcome] | None = None
    messages: dict[str, str] = {}
    output: str = ""
    leftovers: list[str] = []

    @property
    def failing(self) -> list[str]:
        return [test for test, outcome in (self.tests or {}).items() if outcome.is_red]

    @property
    def summary(self) -> str:
        if self.tests is None:
            return "passed" if self.ok else self.ending
        tally = Counter("failed" if outcome.is_red else outcome.value for outcome in self.tests.values())
        parts = [f"{tally[word]:,} {word}" for word in ("passed", "failed", "skipped") if tally[word]]
        return ", ".join(parts) or "no tests"

    def outcome_of(self, test: str) -> Outcome:
        """A test whose file does not load has no result of its own."""
        tests = self.tests or {}
        if test in tests:
            return tests[test]
        return Outcome.BROKEN if tests.get(file_of(test)) is Outcome.BROKEN else Outcome.MISSING

    def cases(self, name: str) -> dict[str, Outcome]:
        """Every result that a name stands for: a file, a class, a test, or one case of a test."""
        return {test: outcome for key, test, outcome in self._keyed if _covers(name, key, outcome)}

    @cached_property
    def _keyed(self) -> list[tuple[str, str, Outcome]]:
        return [(_key(test), test, outcome) for test, outcome in (self.tests or {}).items()]


def file_of(test: str) -> str:
    return test.partition("::")[0].removeprefix("./")


def stands_for(name: str, test: str) -> bool:
    return _covers(name, _key(test), Outcome.PASSED)


def _covers(name: str, key: str, outcome: Outcome) -> bool:
    wanted = _key(name)
    if outcome is Outcome.BROKEN and "::" in name and key.endswith(_key(file_of(name))):
        return True
    if "[" in wanted:
        return key.endswith(wanted)
    return f"{wanted}." in f"{key.partition('[')[0]}."


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """`tests/test_a.py::TestB::test_c` and `tests.test_a.TestB.test_c` are the same test."""
    path, bracket, case = name.strip().removeprefix("./").partition("[")
    return (
        "."
        + re.sub(r"\.py(?=::|$)|::|/| > ", lambda found: "" if found[0] == ".py" else ".", path)
        + bracket
        + case
    )
