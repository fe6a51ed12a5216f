"""JUnit XML, as most runners can write it."""

from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import ParseError

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase

from felix.domain.text import shorten, without_colour
from felix.proof.results import Outcome
from felix.proof.runners.base import Case

LARGEST_REPORT_BYTES = 200 * 1024 * 1024


def read_junit(report: Path, name_of: Callable[[TestCase], str]) -> list[Case] | None:
    # The tests that wrote the report could have left a link or a pipe in its place.
    if report.resolve() != report or not report.is_file() or report.stat().st_size > LARGEST_REPORT_BYTES:
        return None
    try:
        suites = JUnitXml.fromfile(str(report))
    except (ParseError, SyntaxError, JUnitXmlError):
        return None
    return [_case(name_of(case), case) for suite in suites for case in suite if case.name]


def _case(name: str, case: TestCase) -> Case:
    for result in case.result:
        if isinstance(result, Failure | Error):
            is_whole_file = "::" not in name
            message = shorten(without_colour(result.text or result.message or ""), 3000)
            return Case(name, Outcome.BROKEN if is_whole_file else Outcome.FAILED, message)
    skipped = any(isinstance(result, Skipped) for result in case.result)
    return Case(name, Outcome.SKIPPED if skipped else Outcome.PASSED)
