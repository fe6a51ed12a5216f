"""Find a repository's packages, and give each its own setup and checks."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath

from felix.domain.projects import Check
from felix.proof.detect.base import Commands, Package
from felix.proof.detect.others import detect_go, detect_hooks, detect_make, detect_node, detect_rust
from felix.proof.detect.python import detect_python
from felix.proof.files import is_manifest

MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", "package.json", "go.mod", "Cargo.toml")
NOT_PACKAGES = re.compile(
    r"(^|/)(\..*|examples?|samples?|fixtures|testdata|tests?|docs?|vendor|third_party|node_modules|templates?|"
    r"benchmarks?|fuzz)(/|$)"
)
DEEPEST = 3
ROOT = PurePosixPath()


def detect(files: Sequence[str], read: Callable[[str], str], *, guess_checks: bool = True) -> Commands:
    """`guess_checks` is False when the user gave the test command, which then needs no runner installed."""
    packages = _packages(files, cache(read))
    setup, checks = [], []
    for directory, package in packages.items():
        found = [
            detect_python(package, guess_checks=guess_checks),
            *(detector(package) for detector in (detect_node, detect_go, detect_rust)),
        ]
        if steps := " && ".join(command for each in found for command in each.setup):
            setup.append(steps if directory == ROOT else f"(cd {shlex.quote(f'./{directory}')} && {steps})")
        checks += [
            check.model_copy(update={"dir": str(directory)}) for each in found for check in each.checks
        ]
    if not any(check.role == "tests" for check in checks):
        checks = [*detect_make(packages[ROOT]).checks, *checks]
    scoped = [check.model_copy(update={"paths": _paths(check, packages)}) for check in checks]
    return Commands([*setup, *detect_hooks(packages[ROOT]).setup], scoped)


def _packages(files: Sequence[str], read: Callable[[str], str]) -> dict[PurePosixPath, Package]:
    paths = list(map(PurePosixPath, files))
    homes = {path.parent for path in paths if path.name in MANIFESTS and len(path.parts) <= DEEPEST + 1}
    homes = {ROOT} | {home for home in homes if home != ROOT and not NOT_PACKAGES.search(str(home))}
    owned = defaultdict(set)
    for path in paths:
        home = next(parent for parent in path.parents if parent in homes)
        owned[home].add(str(path.relative_to(home)))

    packages: dict[PurePosixPath, Package] = {}

    def reader(home: PurePosixPath) -> Callable[[str], str]:
        return lambda name: read(str(home / name)) if name in owned[home] else ""

    for home in sorted(homes, key=lambda home: home.parts):
        parent = next((packages[each] for each in home.parents if each in packages), None)
        has_children = any(home in other.parents for other in homes)
        packages[home] = Package(frozenset(owned[home]), reader(home), parent, has_children)
    return packages


def _paths(check: Check, packages: dict[PurePosixPath, Package]) -> tuple[str, ...]:
    """A package's check also runs when a package that it uses changes. One at the root always runs."""
    home = PurePosixPath(check.dir)
    if home == ROOT:
        return ()
    used, unread = {home}, [home]
    while unread:
        user = unread.pop()
        manifests = "\n".join(packages[user].read(name) for name in MANIFESTS)
        for other, package in packages.items():
            if (
                other not in used
                and other != ROOT
                and any(_names(manifests, name) for name in _aliases(other, package, user))
            ):
                used.add(other)
                unread.append(other)
    # A workspace keeps its lock file at the root.
    is_member = not any(name.endswith((".lock", "-lock.json", "-lock.yaml")) for name in packages[home].files)
    shared = [f"/{name}" for name in sorted(packages[ROOT].files) if "/" not in name and is_manifest(name)]
    return (*(f"/{each}/" for each in sorted(used)), *(shared if is_member else []))


def _aliases(home: PurePosixPath, package: Package, user: PurePosixPath) -> list[str]:
    """How another package's manifest would refer to this one."""
    manifests = (
        package.data("package.json"),
        package.data("pyproject.toml", "project"),
        package.data("Cargo.toml", "package"),
    )
    module = re.findall(r"^module\s+(\S+)", package.read("go.mod"), re.MULTILINE)
    path = posixpath.relpath(f"/{home}", f"/{user}")
    return [
        path,
        f"{path}/",
        f"file:{path}",
        *module,
        *(str(each["name"]) for each in manifests if "name" in each),
    ]


def _names(manifests: str, name: str) -> bool:
    return re.search(rf"""["'\s]{re.escape(name)}(["'\s<>=\[]|$)""", manifests) is not None
