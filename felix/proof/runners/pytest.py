import functools
import os
import re
import shlex
from collections.abc import Sequence

from junitparser import TestCase

from felix.proof.runners.base import Case, Invocation, Site
from felix.proof.runners.junit import read_junit

PYTEST = re.compile(r"(?<![\w.-])py\.?test(?![\w./-])")
COMPOUND = re.compile(r"[;&|<>()#\n]")


class Pytest:
    def runs(self, command: str, site: Site) -> bool:
        # A second run would overwrite the first one's report.
        return len(PYTEST.findall(command)) == 1

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        options = [
            f"--junitxml={site.reports / 'pytest.xml'}",
            "--continue-on-collection-errors",
            "--maxfail=0",
        ]
        found = PYTEST.search(command)
        assert found is not None
        if COMPOUND.search(re.sub(r"'[^']*'|\"[^\"]*\"", "", command[found.end() :])) or _is_quoted(
            command, found
        ):
            return Invocation(command, {"PYTEST_ADDOPTS": shlex.join(options)})
        files = [
            os.path.relpath(site.worktree / file, site.directory) for file in focus if file.endswith(".py")
        ]
        return Invocation(f"{command} {shlex.join([*options, *(f'./{file}' for file in files)])}")

    def read(self, site: Site) -> list[Case] | None:
        # Names are relative to pytest's root, which may lie above or just below the check's directory.
        above = [parent for parent in site.directory.parents if parent.is_relative_to(site.worktree)]
        roots = [site.directory, *above, *(child for child in site.directory.iterdir() if child.is_dir())]

        @functools.cache
        def locate(dotted: str) -> str:
            parts = dotted.split(".")
            for length in range(len(parts), 0, -1):
                for root in roots:
                    for name in ("/".join(parts[:length]) + ".py", "/".join(parts[:length])):
                        if os.path.isfile(root / name):  # noqa: PTH113 - never raises
                            return "::".join([str((root / name).relative_to(site.worktree)), *parts[length:]])
            return dotted

        def name_of(case: TestCase) -> str:
            # A file that cannot be collected has its dotted path as its name, and no class.
            return f"{locate(case.classname)}::{case.name}" if case.classname else locate(case.name or "")

        return read_junit(site.reports / "pytest.xml", name_of)


def _is_quoted(command: str, found: re.Match[str]) -> bool:
    """In `sh -c "pytest"`, added arguments would go to the shell."""
    return any(command[: found.start()].count(quote) % 2 for quote in "'\"")
