import re

from felix.domain.projects import Check
from felix.proof.detect.base import Commands, Package

NODE_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --no-frozen-lockfile",
    "yarn.lock": "yarn install",
    "package-lock.json": "npm install",
    "package.json": "npm install --no-package-lock",
}


def detect_node(package: Package) -> Commands:
    if not package.has("package.json"):
        return Commands()
    install = next(command for name, command in NODE_INSTALLS.items() if package.has(name))
    script = package.data("package.json").get("scripts", {}).get("test", "")
    has_tests = script and "no test specified" not in script
    return Commands([install], [Check(command=f"{install.split()[0]} test")] if has_tests else [])


def detect_go(package: Package) -> Commands:
    return (
        Commands(["go mod download"], [Check(command="go test ./...")])
        if package.has("go.mod")
        else Commands()
    )


def detect_rust(package: Package) -> Commands:
    return (
        Commands(["cargo fetch"], [Check(command="cargo test")]) if package.has("Cargo.toml") else Commands()
    )


def detect_make(package: Package) -> Commands:
    has_target = package.has("Makefile") and re.search(r"^test\s*:", package.read("Makefile"), re.MULTILINE)
    return Commands([], [Check(command="make test")] if has_target else [])
