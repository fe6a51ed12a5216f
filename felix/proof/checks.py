"""Run a project's checks against a git tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from felix.domain.events import EventKind
from felix.domain.projects import Check
from felix.git.worktree import Worktree
from felix.home.workspace import remove_path
from felix.proof.results import CheckResult, Outcome, overall
from felix.proof.runners.base import Case, Runner, Site
from felix.proof.runners.cargo import CargoTest
from felix.proof.runners.go import GoTest
from felix.proof.runners.junit import AnyCommand
from felix.proof.runners.node import JestLike, NodeTest
from felix.proof.runners.pytest import Pytest
from felix.proof.runners.unittest import Unittest
from felix.sandbox.sandbox import Sandbox

RUNNERS: tuple[Runner, ...] = (Pytest(), Unittest(), JestLike(), NodeTest(), GoTest(), CargoTest())
KEPT_MESSAGES = 30
LOGGED_TESTS = 500
Code = Literal["base", "old", "new"]  # The old code is the base with the new tests laid over it.


@dataclass(frozen=True)
class CheckRunner:
    sandbox: Sandbox
    worktree: Worktree
    named: Callable[[], Sequence[str]]  # The ticket's own tests.
    _failed: set[str] = field(default_factory=set)

    def run(
        self, check: Check, tree: str, code: Code, purpose: str, focus: Sequence[str] = ()
    ) -> CheckResult:
        """The worktree is put back afterwards, so nothing that a check writes can reach a commit."""
        site = Site(self.worktree.path, self.worktree.path / check.dir, self.worktree.places.reports)
        with self.worktree.showing(tree):
            before = self._clean(site)
            runners = RUNNERS if check.role == "tests" else ()
            runner = next((each for each in runners if each.runs(check.command, site)), None)
            other = AnyCommand()
            invocation = (
                runner.invocation(check.command, site, focus)
                if runner
                else other.invocation(check.command, site)
            )
            completed = self.sandbox.run(
                f"set -o pipefail; {invocation.command}",
                by="felix",
                shown_as=check.command,
                directory=check.dir,
                timeout=check.timeout,
                env=invocation.env,
            )
            untracked, cases = self.worktree.untracked(), None
            if runners and site.directory.is_dir():
                cases = runner.read(site) if runner else other.read(site, untracked)
            leftovers = [path for path in untracked if path not in before and not _is_bytecode(path)]
        failures = [case for case in cases or [] if case.message]
        result = CheckResult(
            label=check.label,
            exit_code=completed.exit_code,
            ok=completed.ok,
            ending=completed.ending,
            seconds=completed.seconds,
            timed_out=completed.timed_out,
            per_test=runner is not None or cases is not None,
            tests=None if cases is None else _worst_by_name(cases),
            messages={case.test: case.message for case in failures[:KEPT_MESSAGES]},
            output=completed.output,
            leftovers=leftovers,
        )
        self.sandbox.log(
            EventKind.CHECK,
            f"{purpose}: {result.summary}",
            check=check.label,
            ok=result.ok and not result.failing,
            hint=completed.hint,
            code=code,
            tree=tree,
            tests=self._of_note(result),
        )
        return result

    def _of_note(self, result: CheckResult) -> dict[str, Outcome]:
        """Thousands of tests that always pass would swell every log, and say nothing."""
        self._failed.update(result.failing)
        own = {test: outcome for name in self.named() for test, outcome in result.cases(name).items()}
        others = {test: outcome for test, outcome in (result.tests or {}).items() if test in self._failed}
        return dict(list((own | others).items())[:LOGGED_TESTS])

    def _clean(self, site: Site) -> set[str]:
        """Python trusts bytecode whose source has the same size and second, as two quick edits can."""
        untracked = set(self.worktree.untracked())
        for path in (
            *site.reports.iterdir(),
            *(site.worktree / path for path in filter(_is_bytecode, untracked)),
        ):
            remove_path(path)
        return untracked


def _is_bytecode(path: str) -> bool:
    return path.endswith("__pycache__")


def _worst_by_name(cases: list[Case]) -> dict[str, Outcome]:
    """A name can be reported twice, as when a test passes and its teardown fails."""
    tests: dict[str, Outcome] = {}
    for case in cases:
        tests[case.test] = overall([case.outcome, tests.get(case.test, Outcome.MISSING)])
    return tests
