import re

from felix.domain.projects import Check
from felix.proof.detect.base import Commands, Package, lint

NODE_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --no-frozen-lockfile",
    "pnpm-workspace.yaml": "pnpm install --no-frozen-lockfile",
    "yarn.lock": "yarn install",
    "package-lock.json": "npm install",
    "package.json": "npm install --no-package-lock",
}
NODE_LINTS = ("lint", "typecheck", "type-check", "check-types")
# Its hooks live in other repositories. If they cannot be fetched, the pull request says that none ran.
PRE_COMMIT = "(uv tool run -q pre-commit install-hooks && uv tool run -q pre-commit install || true)"


def detect_node(package: Package) -> Commands:
    if not package.has("package.json"):
        return Commands()
    workspace = package.enclosing(_is_node_workspace)
    install = next(command for name, command in NODE_INSTALLS.items() if (workspace or package).has(name))
    manager, scripts = install.split()[0], package.data("package.json", "scripts")
    checks = [lint(f"{manager} run {name}") for name in NODE_LINTS if name in scripts]
    # A workspace's own test script usually just calls its packages'.
    delegates = _is_node_workspace(package) and not re.search(r"vitest|jest|--test", str(scripts.get("test")))
    if "no test specified" not in str(scripts.get("test", "no test specified")) and not delegates:
        checks.insert(0, Check(command=f"{manager} test"))
    return Commands([] if workspace else [install], checks)


def detect_go(package: Package) -> Commands:
    if not package.has("go.mod"):
        return Commands()
    has_tests = any(file.endswith("_test.go") for file in package.files)
    return Commands(
        ["go mod download"],
        [Check(command="go test ./...", may_be_empty=not has_tests), lint("go vet ./...")],
    )


def detect_rust(package: Package) -> Commands:
    if not package.has("Cargo.toml") or package.enclosing(_is_cargo_workspace):
        return Commands()
    scope = " --workspace" * _is_cargo_workspace(package)
    uses_clippy = package.has("clippy.toml", ".clippy.toml") or "lints.clippy" in package.read("Cargo.toml")
    return Commands(
        ["cargo fetch"],
        [
            Check(command=f"cargo test{scope}", may_be_empty=True),
            *[lint(f"cargo clippy{scope}")] * uses_clippy,
        ],
    )


def detect_make(package: Package) -> Commands:
    has_target = package.has("Makefile") and re.search(r"^test\s*:", package.read("Makefile"), re.MULTILINE)
    return Commands([], [Check(command="make test")] if has_target else [])


def detect_hooks(package: Package) -> Commands:
    """husky needs nothing here: it installs itself with the packages."""
    return Commands([PRE_COMMIT] * package.has(".pre-commit-config.yaml"))


def _is_node_workspace(package: Package) -> bool:
    declares = package.has("pnpm-workspace.yaml") or "workspaces" in package.data("package.json")
    return declares and package.has_children


def _is_cargo_workspace(package: Package) -> bool:
    return "workspace" in package.data("Cargo.toml")
