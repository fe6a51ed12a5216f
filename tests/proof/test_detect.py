import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from felix.proof.detect.repository import MANIFESTS, detect
from felix.proof.files import touched

TEST = {"tests/test_a.py": "def test_a(): ..."}
VENV = "uv venv -q --allow-existing"


def detected(files):
    return detect(list(files), files.__getitem__)


def package(**fields):
    return json.dumps({"scripts": {"test": "vitest run"}, **fields})


@pytest.mark.parametrize(
    ("files", "setup", "checks"),
    [
        ({"README.md": ""}, [], []),
        (
            {"requirements-dev.txt": "", **TEST},
            [f"{VENV} && uv pip install -q -r requirements-dev.txt pytest"],
            ["python -m pytest"],
        ),
        (
            {
                "uv.lock": 'name = "pytest"',
                "pyproject.toml": (
                    '[dependency-groups]\ntest = ["pytest"]\nqa = ["ruff>=1", '
                    '"mypy"]\n[tool.ruff]\n[tool.mypy]\n'
                ),
                **TEST,
            },
            ["uv sync -q --group=test --group=qa"],
            ["python -m pytest", "ruff check --no-fix .", "mypy ."],
        ),
        (
            {"pyproject.toml": "[project]\nname = 'a'\n[tool.ruff]\n", **TEST},
            [f"{VENV} && uv pip install -q -e . pytest"],
            ["python -m pytest"],
        ),
        ({"package.json": package(), "yarn.lock": ""}, ["yarn install"], ["yarn test"]),
        (
            {"package.json": package(scripts={"test": 'echo "Error: no test specified"', "lint": "eslint"})},
            ["npm install --no-package-lock"],
            ["npm run lint"],
        ),
        ({"go.mod": "", "a_test.go": ""}, ["go mod download"], ["go test ./...", "go vet ./..."]),
        (
            {"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": ""},
            ["cargo fetch"],
            ["cargo test --workspace"],
        ),
        ({"Makefile": "test:\n\t./run", "examples/demo/package.json": package()}, [], ["make test"]),
        (
            {"backend/requirements.txt": "", "backend/tests/test_a.py": ""},
            [f"(cd ./backend && {VENV} && uv pip install -q -r requirements.txt pytest)"],
            ["python -m pytest (in backend)"],
        ),
    ],
)
def test_setup_and_checks_are_detected(files, setup, checks):
    found = detected(files)
    assert (found.setup, [check.label for check in found.checks]) == (setup, checks)


@pytest.mark.parametrize(
    ("changed", "run_in"),
    [
        ("apps/web/a.ts", ["apps/web"]),
        ("packages/core/a.ts", ["apps/web", "packages/core", "packages/ui"]),
        ("pnpm-lock.yaml", ["apps/web", "packages/core", "packages/other", "packages/ui"]),
        ("README.md", []),
    ],
)
def test_in_a_workspace_a_change_runs_its_package_and_those_that_use_it(changed, run_in):
    found = detected(
        {
            "package.json": package(scripts={"test": "pnpm -r test"}),
            "pnpm-workspace.yaml": "",
            "pnpm-lock.yaml": "",
            "apps/web/package.json": package(name="web", dependencies={"@acme/ui": "workspace:*"}),
            "packages/ui/package.json": package(name="@acme/ui", dependencies={"@acme/core": "workspace:*"}),
            "packages/core/package.json": package(name="@acme/core"),
            "packages/other/package.json": package(name="@acme/other"),
        }
    )
    assert found.setup == ["pnpm install --no-frozen-lockfile"]
    assert [check.dir for check in touched(found.checks, [changed])] == run_in


ODD = [
    "[]",
    "null",
    '{"scripts": 1, "name": 2}',
    "project = 1",
    "[project]\noptional-dependencies = 3",
    "[tool]\nuv = 1",
]


@given(
    st.dictionaries(
        st.sampled_from([*MANIFESTS, "uv.lock", "a b/package.json", "tests/test_a.py"]),
        st.sampled_from(ODD) | st.text(),
    )
)
def test_no_manifest_however_broken_stops_a_project_being_added(files):
    assert all(check.command for check in detected(files).checks)


def test_a_go_module_is_checked_when_one_that_it_requires_changes():
    found = detected(
        {"libs/money/go.mod": "module x.example/money\n", "api/go.mod": "require x.example/money v0.0.0\n"}
    )
    assert {check.dir for check in touched(found.checks, ["libs/money/fee.go"])} == {"api", "libs/money"}


def test_unittest_files_that_unittest_would_not_all_find_run_under_pytest():
    files = {
        f"tests/{name}/test_{name}.py": "class A(unittest.TestCase): ..." for name in ("unit", "integration")
    }
    assert [check.command for check in detected(files).checks] == ["python -m pytest"]
