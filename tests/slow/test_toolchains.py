"""Tickets through real toolchains, in the sandbox, with detected setup and checks."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from felix.demo.script import shell, tool
from felix.home.workspace import remove_path
from tests.support.stories import BUGGY, CALC, FIXED, IDLE, NAMED, NEW_TEST, put, story, turn
from tests.support.world import BIN, SLUG, commit, git

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


def run(world, checkout, tests, names, *attempts, explore=IDLE):
    """`tests` and each attempt are files to write, or calls to make."""

    def calls(change):
        return [put(*file) for file in change.items()] if isinstance(change, dict) else change

    commit(checkout, {"README.md": "# calc\n"})
    world.call("add_project", name="calc", source=world.github.host(SLUG, checkout))
    script = story(
        explore=[explore],
        write_tests=[turn(*calls(tests), tests=[{"criterion": 1, "tests": names}])],
        implement=[turn(*calls(attempt)) for attempt in attempts],
    )
    ticket = world.settled(world.start(script), seconds=500)
    assert (ticket["proof"], ticket["cycle"]) == ("proven", len(attempts)), world.log(1)[-6000:]
    ticket["changed"] = world.github.git(SLUG, "diff", "--name-only", "main", ticket["branch"]).split()
    ticket["before"] = [row["before"] for row in ticket["evidence"]["rows"]]
    ticket["totals"] = [check["after"] for check in ticket["evidence"]["checks"]]
    return ticket


def in_directory(checkout, command):
    subprocess.run(command, shell=True, cwd=checkout, check=True, env=os.environ | {"CI": ""})


PYPROJECT = """[project]
name = "calc"
version = "1"
requires-python = ">=3.15"
dependencies = []

[dependency-groups]
dev = ["pytest", "ruff"]

[tool.ruff.lint]
select = ["F"]
"""


def test_uv_with_a_linter_and_a_new_dependency(world):
    checkout = world.checkout({**CALC, "pyproject.toml": PYPROJECT})
    in_directory(checkout, "uv lock -q")
    manifest = put("pyproject.toml", PYPROJECT.replace("dependencies = []", 'dependencies = ["six"]'))
    unused = [
        manifest,
        tool("mcp__felix__setup"),
        shell("python -c 'import six'"),
        put("calc.py", f"import six\n{FIXED}"),
    ]
    ticket = run(
        world,
        checkout,
        {"tests/test_add.py": NEW_TEST},
        [NAMED],
        unused,
        {"calc.py": f"import six\n{FIXED}PY3 = six.PY3\n"},
    )
    assert "F401" in world.prompts("implement")[1]
    assert ticket["changed"] == ["calc.py", "pyproject.toml", "tests/test_add.py", "uv.lock"]


def test_poetry_with_an_editable_src_layout(world):
    manifest = (
        '[tool.poetry]\nname = "calc"\nversion = "1"\npackages = [{include = "calc", from = "src"}]\n'
        '[tool.poetry.dependencies]\npython = "^3.14"\n[tool.poetry.group.dev.dependencies]\npytest = "*"\n'
    )
    files = {
        "pyproject.toml": manifest,
        "src/calc/__init__.py": BUGGY,
        "tests/test_calc.py": CALC["tests/test_calc.py"],
    }
    ticket = run(
        world,
        world.checkout(files),
        {"tests/test_add.py": NEW_TEST},
        [NAMED],
        {"src/calc/__init__.py": FIXED},
    )
    assert ticket["changed"] == ["src/calc/__init__.py", "tests/test_add.py"]


def test_pip_requirements_with_pre_commit(world):
    hook = {
        "id": "tidy",
        "name": "tidy",
        "language": "system",
        "entry": "sed -i 's/ *$//'",
        "types": ["python"],
    }
    files = {
        **CALC,
        "requirements.txt": "six\n",
        ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}),
    }
    ticket = run(
        world,
        world.checkout(files),
        {"tests/test_add.py": NEW_TEST},
        [NAMED],
        {"calc.py": FIXED.replace("a + b", "a + b   ")},
    )
    assert world.pushed(ticket, "calc.py") == FIXED.strip()
    assert ticket["evidence"]["disclosures"] == []


@pytest.fixture
def node(quiet_world):
    """Node as nvm installs it: under the home directory, and first on PATH."""
    root = quiet_world.user_home / ".nvm/versions/node/v26"
    shutil.copytree(Path(shutil.which("npm")).resolve().parents[1], root / "lib/node_modules/npm")
    (root / "bin").mkdir()
    shutil.copy(shutil.which("node"), root / "bin")
    for name in ("npm", "npx"):
        (root / "bin" / name).symlink_to(f"../lib/node_modules/npm/bin/{name}-cli.js")
    os.environ["PATH"] = os.environ["PATH"].replace(str(BIN), str(root / "bin"))
    return root / "bin/node"


def package(test, *packages, **fields):
    return json.dumps(
        {"name": "calc", "scripts": {"test": test}, "devDependencies": dict.fromkeys(packages, "*")} | fields
    )


def js_test(runner, name, module="calc"):
    imports = {
        "vitest": (
            f'import {{ describe, it }} from "vitest";\nimport assert from "node:assert";\nimport '
            f'{{ {name} }} from "./{module}.js";\n'
        ),
        "node": (
            f'import {{ describe, it }} from "node:test";\nimport assert from "node:assert";\nimport '
            f'{{ {name} }} from "./{module}.js";\n'
        ),
        "jest": f'const assert = require("node:assert");\nconst {{ {name} }} = require("./{module}.js");\n',
    }
    return (
        f'{imports[runner]}describe("{name}", () => '
        f'{{ it("gives five", () => assert.equal({name}(2, 3), 5)); }});\n'
    )


def js_function(runner, name, body):
    return (
        f"exports.{name} = (a, b) => {body};\n"
        if runner == "jest"
        else f"export const {name} = (a, b) => {body};\n"
    )


@pytest.mark.parametrize(
    ("manager", "runner", "script", "name"),
    [
        ("npm", "node", "node --test", "add.test.js::add::gives five"),
        ("pnpm", "vitest", "vitest", "add.test.js > add > gives five"),
        ("yarn", "jest", "jest", "add gives five"),
    ],
)
def test_node_with_a_new_module_that_its_test_cannot_load_yet(node, world, manager, runner, script, name):
    files = {
        "package.json": package(
            script, *[runner] * (runner != "node"), type="commonjs" if runner == "jest" else "module"
        ),
        "calc.js": js_function(runner, "five", "5"),
        "calc.test.js": js_test(runner, "five"),
        ".gitignore": "node_modules\n",
    }
    checkout = world.checkout(files)
    in_directory(checkout, f"{f'npm install -g {manager} && ' * (manager != 'npm')}{manager} install")
    wrong, right = ({"add.js": js_function(runner, "add", body)} for body in ("a - b", "a + b"))
    asking = [shell("node -p process.execPath"), *(put(*file) for file in wrong.items())]
    ticket = run(world, checkout, {"add.test.js": js_test(runner, "add", "add")}, [name], asking, right)
    assert str(node) in world.log(1, "output")
    assert f"1 test failed: {name}" in world.prompts("implement")[1]
    assert "-1" in world.prompts("implement")[1]
    assert (ticket["before"], ticket["totals"]) == (["does not import or build"], ["2 passed"])
    assert ticket["changed"] == ["add.js", "add.test.js"]


def test_husky_with_lint_staged(node, world):
    scripts = {"test": "node --test", "prepare": "husky"}
    manifest = package(
        "",
        "husky",
        "lint-staged",
        "prettier",
        type="module",
        scripts=scripts,
        **{"lint-staged": {"*.js": "prettier --write"}},
    )
    files = {
        "package.json": manifest,
        ".husky/pre-commit": "npx lint-staged\n",
        "calc.js": js_function("node", "five", "5"),
        "calc.test.js": js_test("node", "five"),
    }
    attempt = [shell("rm -rf .husky/_/*"), put("add.js", "export   const add=(a,b)=>a+b\n")]
    ticket = run(
        world,
        world.checkout(files),
        {"add.test.js": js_test("node", "add", "add")},
        ["add > gives five"],
        attempt,
    )
    assert world.pushed(ticket, "add.js") == "export const add = (a, b) => a + b;"
    assert ticket["changed"] == ["add.js", "add.test.js"]


@pytest.fixture
def on_path(quiet_world, outside):
    def add(program):
        found = shutil.which(program, path=outside["PATH"])
        assert found, f"{program} is missing. Run: python3 scripts/test --slow"
        os.environ["PATH"] = f"{Path(found).parent}:{os.environ['PATH']}"
        os.environ["RUSTUP_HOME"] = outside.get("RUSTUP_HOME", f"{outside['HOME']}/.rustup")

    return add


GO_TEST = """package calc

import "testing"

func Test%s(t *testing.T) {
    t.Run("small", func(t *testing.T) {
        if got := %s; got != 5 {
            t.Errorf("got %%d", got)
        }
    })
}
"""


def go_test(name, call):
    return GO_TEST % (name, call)


def test_go_with_a_new_function_whose_test_cannot_compile_yet(on_path, world):
    on_path("go")
    files = {
        "go.mod": "module example.com/calc\n\ngo 1.19\n",
        "calc/five.go": "package calc\n\nfunc Five() int { return 5 }\n",
        "calc/five_test.go": go_test("Five", "Five()"),
    }
    wrong, right = (
        {"calc/add.go": f"package calc\n\nfunc Add(a, b int) int {{ return {body} }}\n"}
        for body in ("a - b", "a + b")
    )
    ticket = run(
        world,
        world.checkout(files),
        {"calc/add_test.go": go_test("Add", "Add(2, 3)")},
        ["TestAdd"],
        wrong,
        right,
    )
    assert "got -1" in world.prompts("implement")[1]
    assert (ticket["before"], ticket["totals"]) == (["does not import or build"], ["4 passed", "passed"])
    assert '"Action"' not in world.log(1, "output")


def test_a_go_module_gets_its_first_test(on_path, world):
    on_path("go")
    checkout = world.checkout({"go.mod": "module example.com/calc\n\ngo 1.19\n", "calc.go": "package calc\n"})
    fix = {"calc.go": "package calc\n\nfunc Five() int { return 5 }\n"}
    ticket = run(world, checkout, {"calc_test.go": go_test("Five", "Five()")}, ["calc.TestFive"], fix)
    assert ticket["evidence"]["checks"][0]["before"] == "no tests"


def rust(body, *tests):
    cases = "".join(
        f"    #[test]\n    fn {name}() {{\n        assert_eq!(super::add(2, {b}), {total});\n    }}\n"
        for name, b, total in tests
    )
    return (
        "/// ```\n/// assert_eq!(calc::add(1, 0), 1);\n/// ```\npub fn add(a: i32, b: i32) -> i32 "
        f"{{\n    {body}\n}}\n\n#[cfg(test)]\nmod tests {{\n{cases}}}\n"
    )


def test_rust_with_inline_tests_that_cannot_be_weakened(on_path, world):
    on_path("cargo")
    zero, adds, weakened = ("zero", 0, 2), ("adds", 3, 5), ("adds", 3, -1)
    files = {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": rust("a - b", zero),
    }
    tests, *attempts = (
        {"src/lib.rs": text}
        for text in (
            rust("a - b", zero, adds),
            rust("(a - b)", zero),
            rust("(a - b)", zero, weakened),
            rust("a + b", zero, adds),
        )
    )
    ticket = run(
        world, world.checkout(files), tests, ["tests::adds"], *attempts, explore=turn(shell("cargo test"))
    )
    assert "did not run" in world.prompts("implement")[1]
    assert "no longer fail on the old code" in world.prompts("implement")[2]
    assert (ticket["before"], ticket["totals"], ticket["changed"]) == (
        ["failed"],
        ["3 passed"],
        ["src/lib.rs"],
    )


def test_lfs_files_are_there_for_the_tests_and_new_ones_are_backed_up_and_uploaded(on_path, quiet_world):
    world = quiet_world
    on_path("git-lfs")
    checkout = world.checkout()
    git(checkout, "lfs", "install", "--local")
    git(checkout, "lfs", "track", "*.bin")
    commit(
        checkout,
        {
            "old.bin": "large and old\n",
            "tests/test_data.py": "def test_it():\n    assert 'large' in open('old.bin').read()\n",
        },
    )
    world.call(
        "add_project", name="calc", source=str(checkout), checks=[{"command": "python -m pytest"}], setup=""
    )
    unsure = turn(put("calc.py", FIXED), put("new.bin", "large and new\n"), blocked="Sure?")
    world.cli("ticket", "run", world.ticket(story(implement=[unsure, IDLE])))
    world.cli_json("backup", backup := world.root / "felix.zip")
    for lost in (world.home.workspace, world.home.data):
        remove_path(lost)
    world.cli_json("restore", backup)
    [ticket] = world.cli_json("ticket", "run", 1)
    assert ticket["proof"] == "proven", ticket["blocked_reason"]
    assert ticket["evidence"]["checks"][0]["after"] == "3 passed"
    assert git(checkout, "diff", "--name-only", "main", ticket["branch"]).split() == [
        "calc.py",
        "new.bin",
        "tests/test_add.py",
    ]
    assert git(checkout, "show", f"{ticket['branch']}:new.bin").startswith("version ")
    git(checkout, "switch", "-q", ticket["branch"])
    assert (checkout / "new.bin").read_text() == "large and new\n"
