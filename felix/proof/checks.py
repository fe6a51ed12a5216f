"""Run a project's checks against a git tree."""

from collections.abc import Sequence
from dataclasses import dataclass

from felix.domain.events import EventKind
from felix.domain.projects import Check
from felix.domain.text import shorten
from felix.git.worktree import Worktree
from felix.home.workspace import remove_path
from felix.proof.results import CheckResult, Outcome
from felix.proof.runners.base import Case, Invocation, Runner, Site
from felix.proof.runners.pytest import Pytest
from felix.sandbox.sandbox import Sandbox

RUNNERS: tuple[Runner, ...] = (Pytest(),)
KEPT_MESSAGES = 30
LOGGED_FAILURES = 200


@dataclass(frozen=True)
class CheckRunner:
    sandbox: Sandbox
    worktree: Worktree

    def run(self, check: Check, tree: str, purpose: str, focus: Sequence[str] = ()) -> CheckResult:
        """The worktree is put back afterwards, so nothing that a check writes can reach a commit."""
        site = Site(self.worktree.path, self.worktree.path / check.dir, self.worktree.places.reports)
        with self.worktree.showing(tree):
            before = self._clean(site)
            runner = next((each for each in RUNNERS if each.runs(check.command, site)), None)
            invocation = (
                runner.invocation(check.command, site, focus) if runner else Invocation(check.command)
            )
            completed = self.sandbox.run(
                invocation.command,
                by="felix",
                shown_as=check.command,
                directory=check.dir,
                timeout=check.timeout,
                env=invocation.env,
            )
            cases = runner.read(site) if runner and site.directory.is_dir() else None
            leftovers = [
                path for path in self.worktree.untracked() if path not in before and not _is_bytecode(path)
            ]
        failures = [case for case in cases or [] if case.message]
        result = CheckResult(
            label=check.label,
            exit_code=completed.exit_code,
            ok=completed.ok,
            ending=completed.ending,
            seconds=completed.seconds,
            timed_out=completed.timed_out,
            per_test=runner is not None,
            tests=None if cases is None else _worst_by_name(cases),
            messages={case.test: case.message for case in failures[:KEPT_MESSAGES]},
            output=shorten(completed.output, 12_000),
            leftovers=leftovers,
        )
        self.sandbox.log(
            EventKind.CHECK,
            f"{purpose}: {result.summary}",
            check=check.label,
            ok=result.ok and not result.failing,
            failing=result.failing[:LOGGED_FAILURES],
        )
        return result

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
        if not tests.get(case.test, Outcome.PASSED).is_red:
            tests[case.test] = case.outcome
    return tests
