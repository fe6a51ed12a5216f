"""Which files are tests, which steer the tests, and which describe dependencies."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from felix.domain.projects import Check

_TESTS = GitIgnoreSpec.from_lines(
    [
        *("test/", "tests/", "__tests__/", "spec/", "testdata/", "test_*", "tests.*", "test.*"),
        *("*_test.*", "*_tests.*", "*.test.*", "*.spec.*", "*_spec.*", "*Test.*", "*Tests.*"),
    ]
)
_RUNNER_SETTINGS = GitIgnoreSpec.from_lines(
    [
        *(
            "conftest.py",
            "pytest.ini",
            ".pytest.ini",
            "pytest.toml",
            "tox.ini",
            "noxfile.py",
            "sitecustomize.py",
        ),
        *("jest.config.*", "jest.setup.*", "vitest.*", ".mocharc*", "Makefile", "justfile", "package.json"),
    ]
)
_OTHER_SETTINGS = GitIgnoreSpec.from_lines(
    [
        *("pyproject.toml", "setup.cfg", ".coveragerc", "ruff.toml", ".ruff.toml", "mypy.ini", "*.snap"),
        *("__snapshots__/", ".pre-commit-config.yaml", ".husky/", ".githooks/", "/.github/workflows/"),
    ]
)
_MANIFESTS = GitIgnoreSpec.from_lines(
    [
        *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "**/requirements/*.txt", "*.lock"),
        *("package.json", "package-lock.json", "pnpm-lock.yaml", "go.mod", "go.sum", "Cargo.toml", "Gemfile"),
    ]
)


def is_test(path: str) -> bool:
    """A file that holds tests, or their data, and nothing else."""
    return _TESTS.match_file(path) and not _RUNNER_SETTINGS.match_file(path)


def steers_tests(path: str, checks: Iterable[Check]) -> bool:
    """A file through which a test could be made to pass with no change to the code under test."""
    named = (
        PurePosixPath(check.dir, word) for check in checks for word in re.split(r"[\s'\";]+", check.command)
    )
    return _TESTS.match_file(path) or _RUNNER_SETTINGS.match_file(path) or PurePosixPath(path) in named


def bears_on_checks(path: str, checks: Iterable[Check]) -> bool:
    return steers_tests(path, checks) or _OTHER_SETTINGS.match_file(path)


def is_manifest(path: str) -> bool:
    return _MANIFESTS.match_file(path)


def touched(checks: Iterable[Check], paths: Sequence[str]) -> list[Check]:
    def is_touched(check: Check) -> bool:
        spec = GitIgnoreSpec.from_lines(check.paths or ["*" if check.dir == "." else f"/{check.dir}/"])
        return any(map(spec.match_file, paths))

    return list(filter(is_touched, checks))
