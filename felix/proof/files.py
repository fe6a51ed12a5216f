"""Which files are tests, which steer the tests, and which describe dependencies."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from felix.domain.projects import Check
from felix.domain.text import word_list

CODE_SUFFIXES = {
    *(".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".rb", ".java", ".c", ".h")
}
# The file that a command runs, as opposed to the files that it is run on.
_SCRIPT = re.compile(
    r"(?:^|[;&|(]|\b(?:sh|bash|python[\d.]*|node|ruby|perl)(?: -[a-z]+)*(?= ))\s*(?=([\w./-]+))"
)
_INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\s*(#\[.*\]\s*)*(pub\S* )?mod \w+\s*[{;]", re.MULTILINE)
_TESTS = GitIgnoreSpec.from_lines(
    [
        *("test/", "tests/", "__tests__/", "spec/", "testdata/", "test_*", "tests.*", "test.*"),
        *("*_test.*", "*_tests.*", "*.test.*", "*.spec.*", "*_spec.*", "*Test.*", "*Tests.*"),
    ]
)
_RUNNER_SETTINGS = GitIgnoreSpec.from_lines(
    word_list(
        "conftest.py pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py sitecustomize.py "
        "jest.config.* jest.setup.* vitest.* .mocharc* Makefile justfile package.json"
    )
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


def is_code(path: str) -> bool:
    return PurePosixPath(path).suffix in CODE_SUFFIXES


def steers_tests(path: str, checks: Iterable[Check], test_files: Collection[str]) -> bool:
    """A file through which a test could be made to pass with no change to the code under test.

    A name is not enough: `shop/spec/parser.py` is source, unless known tests lie in `shop/spec`.
    """
    file = PurePosixPath(path)
    scripts = (PurePosixPath(check.dir, name) for check in checks for name in _SCRIPT.findall(check.command))
    homes = tuple(f"{parent}/" for parent in file.parents if _TESTS.match_file(f"{parent.name}/x"))
    is_beside_tests = any(each.startswith(homes) for each in test_files)
    return path in test_files or is_beside_tests or _RUNNER_SETTINGS.match_file(path) or file in scripts


def is_test_machinery(path: str) -> bool:
    """Of the files that steer tests, those that are run or obeyed: no data, and no manifest."""
    return (is_code(path) or _RUNNER_SETTINGS.match_file(path)) and not is_manifest(path)


def bears_on_checks(path: str, checks: Iterable[Check]) -> bool:
    return is_test(path) or steers_tests(path, checks, ()) or _OTHER_SETTINGS.match_file(path)


def split_inline_tests(path: str, text: str) -> tuple[str, str]:
    """A Rust file's code, and the test module that by convention ends it."""
    found = _INLINE_TESTS.search(text) if path.endswith(".rs") else None
    return (text[: found.start()], text[found.start() :]) if found else (text, "")


def runner_settings(manifest: str) -> str:
    """The part of a package.json that says how its tests run."""
    try:
        package = json.loads(manifest)
        return str([package.get(key) for key in ("scripts", "jest", "mocha")])
    except ValueError, AttributeError:
        return ""


def is_manifest(path: str) -> bool:
    return _MANIFESTS.match_file(path)


def touched(checks: Iterable[Check], paths: Sequence[str]) -> list[Check]:
    def is_touched(check: Check) -> bool:
        spec = GitIgnoreSpec.from_lines(check.paths or ["*" if check.dir == "." else f"/{check.dir}/"])
        return any(map(spec.match_file, paths))

    return list(filter(is_touched, checks))
