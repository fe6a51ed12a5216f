"""What running a check yields, and how a test's name finds its results."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

from pydantic import BaseModel

_SEPARATOR = re.compile(r"::| [>›] ")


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
        tests, wanted, file = self.tests or {}, _key(name), file_of(name)
        found = [test for test, key in self._keys.items() if _covers(wanted, key)]
        found = found or [test for test in tests if _is_loosely(name, test)]
        unloaded = [test for test in self.failing if "::" not in test and f"/{test}".endswith(f"/{file}")]
        return {test: tests[test] for test in [*found, *unloaded]}

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {test: _key(test) for test in self.tests or {}}


def overall(outcomes: Iterable[Outcome]) -> Outcome:
    """One word for a test's cases. A case skipped on purpose does not spoil those that passed."""
    seen = set(outcomes)
    order = (Outcome.BROKEN, Outcome.FAILED, Outcome.PASSED, Outcome.SKIPPED)
    return next((outcome for outcome in order if outcome in seen), Outcome.MISSING)


def file_of(test: str) -> str:
    return _SEPARATOR.split(test, maxsplit=1)[0].removeprefix("./")


def stands_for(name: str, test: str) -> bool:
    return _covers(_key(name), _key(test)) or _is_loosely(name, test)


def _covers(wanted: str, key: str) -> bool:
    return key.endswith(wanted) if "[" in wanted else f"{wanted}." in f"{key.partition('[')[0]}."


def _is_loosely(name: str, test: str) -> bool:
    """The other ways in which a runner, or a person, would name this test."""
    file, *titles = _SEPARATOR.split(name)
    if not titles or not re.search(r"\.\w+$", file):
        file, titles = "", [file, *titles]
    own_file, *own_titles = test.split("::")
    if file.endswith(".rs") and own_file.endswith(".rs") and "src/" in file:
        # A test in src/a/b.rs is reported as CRATE::a::b::NAME, under the crate's root file.
        module = [
            part for part in file.rpartition("src/")[2][:-3].split("/") if part not in ("lib", "main", "mod")
        ]
        return own_titles[1:] in ([*module, *titles], titles if titles[: len(module)] == module else None)
    if own_file.endswith(".go"):
        # As `go test -run` takes it, perhaps after its package: pkg.TestName/a case.
        wanted = re.search(r"(?:Test|Fuzz|Example)[^.]*(?:/.*)?$", "/".join(titles).replace(" ", "_"))
        titles, own_titles = [wanted[0]] if wanted else titles, ["/".join(own_titles)]
    is_in_file = f"/{own_file}".endswith(f"/{file.removeprefix('./')}") or not file
    # jest joins a test's names with spaces.
    return bool(name) and is_in_file and f" {' '.join(own_titles)}".endswith(f" {' '.join(titles)}")


def _key(name: str) -> str:
    """`tests/test_a.py::TestB::test_c` and `tests.test_a.TestB.test_c` are the same test."""
    path, bracket, case = name.strip().removeprefix("./").partition("[")
    path = _SEPARATOR.sub(".", re.sub(r"\.py(?=::|$)", "", path))
    return f".{path.replace('/', '.')}{bracket}{case}"
