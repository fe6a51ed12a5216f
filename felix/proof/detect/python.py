import re
import shlex
import shutil
from pathlib import PurePosixPath

from felix.domain.projects import Check
from felix.proof.detect.base import Commands, Package, lint

TEST_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
REQUIREMENTS = re.compile(
    r"(requirements[-_/](dev|tests?|testing)|(dev|tests?)[-_/]requirements|requirements)\.txt"
)
TEST_GROUPS = ("test", "tests", "testing")
NEW_ENVIRONMENT = "uv venv -q --allow-existing"
PROJECT = "pyproject.toml"


def detect_python(package: Package, *, guess_checks: bool) -> Commands:
    tests = _tests(package)
    linters = _linters(package)
    needs_pytest = "pytest" in (tests or "") or not guess_checks
    setup = _setup(package, ["pytest", *linters], needs_pytest=needs_pytest)
    if not setup and tests and guess_checks:
        setup = [NEW_ENVIRONMENT, *["uv pip install -q pytest"] * needs_pytest]
    return Commands(setup, [*([Check(command=tests)] if tests else []), *map(lint, linters.values())])


def _tests(package: Package) -> str | None:
    files = sorted(filter(TEST_FILE.search, package.files))
    if not files:
        return None
    settings = "".join(
        package.read(name) for name in (PROJECT, "tox.ini", "setup.cfg", *_requirements(package))
    )
    has_pytest_files = any(
        PurePosixPath(file).name in ("conftest.py", "pytest.ini") for file in package.files
    )
    samples = [package.read(file) for file in files[:20]]
    is_unittest = any("TestCase" in text for text in samples) and not any(
        re.search(r"^def test|\bpytest\b", text, re.MULTILINE) for text in samples
    )
    if "pytest" in settings or has_pytest_files or not is_unittest:
        return "python -m pytest"
    if package.has("manage.py"):
        return "python manage.py test"
    directories = {PurePosixPath(file).parent for file in files}
    if all(
        package.has(f"{each}/__init__.py") for one in directories for each in (one, *one.parents) if each.name
    ):
        return "python -m unittest"
    if len(directories) == 1:
        return f"python -m unittest discover -s {shlex.quote(str(directories.pop()))}"
    return "python -m pytest"  # unittest finds tests only in packages, and pytest runs them too.


def _linters(package: Package) -> dict[str, str]:
    """Only a tool that the project both configures and depends on, so that its own version runs."""
    tools = package.data(PROJECT, "tool")
    declared = str([*_groups(package).values(), tools.get("poetry"), tools.get("uv")])
    declared += "".join(map(package.read, _requirements(package)))
    mypy_knows_where = {"files", "packages"} & set(package.data(PROJECT, "tool", "mypy"))
    commands = {
        "ruff": ("ruff" in tools or package.has("ruff.toml", ".ruff.toml")) and "ruff check --no-fix .",
        "mypy": ("mypy" in tools or package.has("mypy.ini")) and ("mypy" if mypy_knows_where else "mypy ."),
    }
    return {tool: command for tool, command in commands.items() if command and _mentions(declared, tool)}


def _setup(package: Package, tools: list[str], *, needs_pytest: bool) -> list[str]:
    """Each worktree gets its own .venv, so that its tests import its own code."""
    groups = _groups(package)
    wanted = [option for option in groups if option.partition("=")[2] in TEST_GROUPS]
    for tool in tools:
        if not any(_mentions(str(groups[option]), tool) for option in wanted):
            wanted += [option for option, members in groups.items() if _mentions(str(members), tool)][:1]

    def pytest_unless_in(text: str) -> list[str]:
        return ["uv pip install -q pytest"] * (needs_pytest and not _mentions(text, "pytest"))

    if workspace := package.enclosing(lambda each: bool(each.data(PROJECT, "tool", "uv", "workspace"))):
        return [] if workspace.has("uv.lock") or not package.has(PROJECT) else ["uv pip install -q -e ."]
    if package.has("uv.lock"):
        everything = ["--all-packages"] * bool(package.data(PROJECT, "tool", "uv", "workspace"))
        return [
            shlex.join(["uv", "sync", "-q", *everything, *wanted]),
            *pytest_unless_in(package.read("uv.lock")),
        ]
    if package.has("poetry.lock") or package.data(PROJECT, "tool", "poetry"):
        poetry = "poetry" if shutil.which("poetry") else "uv tool run -q poetry"
        return [
            NEW_ENVIRONMENT,
            f"{poetry} install --no-ansi --all-extras",
            *pytest_unless_in(package.read(PROJECT)),
        ]

    arguments = [word for name in _requirements(package) for word in ("-r", name)]
    arguments += [option for option in wanted if option.startswith("--group=")]
    if package.has("setup.py") or package.data(PROJECT, "project") or package.data(PROJECT, "build-system"):
        extras = ",".join(
            option.removeprefix("--extra=") for option in wanted if option.startswith("--extra=")
        )
        arguments += ["-e", f".[{extras}]" if extras else "."]
    install = shlex.join(["uv", "pip", "install", "-q", *arguments, *["pytest"] * needs_pytest])
    return [NEW_ENVIRONMENT, install] if arguments else []


def _groups(package: Package) -> dict[str, object]:
    """Each optional set of dependencies, by the option that installs it."""
    extras = package.data(PROJECT, "project", "optional-dependencies")
    groups = package.data(PROJECT, "dependency-groups")
    return {f"--group={name}": each for name, each in groups.items()} | {
        f"--extra={name}": each for name, each in extras.items()
    }


def _requirements(package: Package) -> list[str]:
    return sorted(filter(REQUIREMENTS.fullmatch, package.files))


def _mentions(text: str, tool: str) -> bool:
    return re.search(rf"(?<![\w.-]){tool}(?![\w.-])", text) is not None
