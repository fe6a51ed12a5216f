"""JUnit XML, which most runners can write."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase

from felix.proof.results import Outcome
from felix.proof.runners.base import Case, Invocation, Site, is_plain_file

NOT_SEARCHED = (".venv", "node_modules")


class AnyCommand:
    """Takes the JUnit XML that a command writes to $FELIX_JUNIT, or to a new file in the worktree."""

    def invocation(self, command: str, site: Site) -> Invocation:
        (site.reports / "started").touch()
        self._started = (site.reports / "started").stat().st_mtime_ns
        return Invocation(command, {"FELIX_JUNIT": str(site.reports / "junit.xml")})

    def read(self, site: Site, untracked: Sequence[str]) -> list[Case] | None:
        places = [site.reports, *(site.worktree / path for path in untracked)]
        fresh = [
            file for place in places for file in _xml_files(place) if file.stat().st_mtime_ns >= self._started
        ]
        cases = [case for file in fresh for case in read_junit(file, _dotted) or []]
        return cases or None


def read_junit(report: Path, name_of: Callable[[TestCase], str]) -> list[Case] | None:
    try:
        suites = JUnitXml.fromfile(str(report)) if is_plain_file(report) else None
    except ParseError, SyntaxError, JUnitXmlError:
        return None
    return (
        None
        if suites is None
        else [_case(name_of(case), case) for suite in suites for case in suite if case.name]
    )


def _case(name: str, case: TestCase) -> Case:
    for result in case.result:
        if isinstance(result, Failure | Error):
            is_whole_file = "::" not in name
            return Case(
                name, Outcome.BROKEN if is_whole_file else Outcome.FAILED, result.text or result.message or ""
            )
    skipped = any(isinstance(result, Skipped) for result in case.result)
    return Case(name, Outcome.SKIPPED if skipped else Outcome.PASSED)


def _dotted(case: TestCase) -> str:
    return f"{case.classname or 'tests'}::{case.name}"


def _xml_files(place: Path) -> Iterator[Path]:
    if place.name in NOT_SEARCHED or place.is_symlink():
        return
    files = (
        [place]
        if place.is_file()
        else (Path(root, name) for root, _, names in os.walk(place) for name in names)
    )
    yield from (file for file in files if file.suffix == ".xml" and is_plain_file(file))
