import re
import shlex

from felix.domain.projects import Check
from felix.proof.detect.base import Commands, Package

TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
REQUIREMENTS = re.compile(
    r"(requirements[-_/](dev|tests?|testing)|(dev|tests?)[-_/]requirements|requirements)\.txt"
)
TEST_GROUPS = ("test", "tests", "testing", "dev")
NEW_ENVIRONMENT = "uv venv -q --allow-existing"


def detect_python(package: Package, *, guess_checks: bool) -> Commands:
    has_tests = any(map(TEST_FILE.search, package.files))
    setup = _setup(package)
    if not setup and has_tests and guess_checks:
        setup = [NEW_ENVIRONMENT, "uv pip install -q pytest"]
    return Commands(setup, [Check(command="python -m pytest")] if has_tests else [])


def _setup(package: Package) -> list[str]:
    """Each worktree gets its own .venv, so that its tests import its own code."""
    pyproject = package.data("pyproject.toml")
    extras = _for_tests(pyproject.get("project", {}).get("optional-dependencies", {}))
    groups = _for_tests(pyproject.get("dependency-groups", {}))
    if package.has("uv.lock"):
        sync = [
            "uv",
            "sync",
            "-q",
            *(f"--extra={name}" for name in extras),
            *(f"--group={name}" for name in groups),
        ]
        has_pytest = 'name = "pytest"' in package.read("uv.lock")
        return [shlex.join(sync), *([] if has_pytest else ["uv pip install -q pytest"])]

    wanted = [word for name in sorted(package.files) if REQUIREMENTS.fullmatch(name) for word in ("-r", name)]
    wanted += [f"--group={name}" for name in groups]
    if package.has("setup.py") or "project" in pyproject or "build-system" in pyproject:
        wanted += ["-e", f".[{','.join(extras)}]" if extras else "."]
    return [NEW_ENVIRONMENT, shlex.join(["uv", "pip", "install", "-q", *wanted, "pytest"])] if wanted else []


def _for_tests(groups: dict[str, object]) -> list[str]:
    """`dev` often holds much more than the tests need, so it is the last resort."""
    present = [name for name in TEST_GROUPS if name in groups]
    return [name for name in present if name != "dev"] or present
