import functools
import os
import re
import shlex
from collections.abc import Sequence

from junitparser import TestCase

from felix.proof.runners.base import Case, Invocation, Site, only_call, takes_arguments
from felix.proof.runners.junit import read_junit

PYTEST = re.compile(r"(?<![\w.-])py\.?test(?![\w./-])")


class Pytest:
    def runs(self, command: str, site: Site) -> bool:
        return only_call(PYTEST, command) is not None

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        options = [
            f"--junitxml={site.reports / 'pytest.xml'}",
            "--continue-on-collection-errors",
            "--maxfail=0",
        ]
        if not takes_arguments(PYTEST.search(command)):
            return Invocation(command, {"PYTEST_ADDOPTS": shlex.join(options)})
        files = [file for file in site.from_directory(focus) if file.endswith(".py")]
        return Invocation(f"{command} {shlex.join([*options, *files])}")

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
