"""vitest, jest and node:test, called directly or through a package.json script."""

import json
import re
import shlex
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from felix.proof.results import Outcome
from felix.proof.runners.base import Case, Invocation, Site, only_call, takes_arguments, text_of
from felix.proof.runners.lines import REPORT, read_lines

SCRIPT = re.compile(r"(?P<manager>npm|pnpm|yarn)\s+(?:run\s+)?(?P<script>[\w:.-]+)(?P<rest>\s.*)?")
JEST_LIKE = re.compile(r"(?<![\w.=-])(vitest|jest(?:\.js)?|react-scripts test)(?![\w./-])")
NODE_TEST = re.compile(r"\b(node|tsx)\s(?:[^;&|]*\s)?--test(?![\w-])")


def _behind_script(command: str, site: Site) -> str:
    """What really runs."""
    if not (call := SCRIPT.fullmatch(command)):
        return command
    try:
        script = json.loads(text_of(site.directory / "package.json"))["scripts"][call["script"]]
    except ValueError, KeyError, TypeError:
        return command
    return f"{script}{call['rest'] or ''}"


class _Assertion(BaseModel):
    ancestorTitles: list[str]
    title: str
    status: str
    failureMessages: list[str] | None = None


class _File(BaseModel):
    name: str
    status: str
    message: str = ""
    assertionResults: list[_Assertion]


class _Report(BaseModel):
    testResults: list[_File]


class JestLike:
    """vitest writes jest's JSON report."""

    def runs(self, command: str, site: Site) -> bool:
        return takes_arguments(only_call(JEST_LIKE, _behind_script(command, site)))

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        report = site.reports / "report.json"
        if "vitest" in JEST_LIKE.findall(_behind_script(command, site)):
            options = ["--reporter=default", "--reporter=json", f"--outputFile.json={report}", "--bail=0"]
        else:
            options = ["--json", f"--outputFile={report}", "--bail=0"]
        needs_dashes = command.startswith("npm ") and "--" not in command.split()
        return Invocation(
            f"{command} {shlex.join(['--'] * needs_dashes + options + site.from_directory(focus))}"
        )

    def read(self, site: Site) -> list[Case] | None:
        try:
            files = _Report.model_validate_json(text_of(site.reports / "report.json")).testResults
        except ValidationError:
            return None
        cases = []
        for file in files:
            path = site.name(file.name)
            if file.status == "failed" and not any(each.status == "failed" for each in file.assertionResults):
                cases.append(Case(path, Outcome.BROKEN, file.message))
            for each in file.assertionResults:
                outcome = {"passed": Outcome.PASSED, "failed": Outcome.FAILED}.get(
                    each.status, Outcome.SKIPPED
                )
                name = "::".join(filter(None, [path, *each.ancestorTitles, each.title]))
                cases.append(Case(name, outcome, "\n".join(each.failureMessages or [])))
        return cases


class NodeTest:
    def runs(self, command: str, site: Site) -> bool:
        script = _behind_script(command, site)
        # Node needs a destination for each reporter, and Felix cannot give one to the project's own.
        is_paired = script.count("--test-reporter") == 2 * script.count("--test-reporter-destination")
        return is_paired and only_call(NODE_TEST, script) is not None

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        reporters = {"spec": "stdout", site.install("node_test.mjs").as_uri(): site.reports / REPORT}
        options = (
            f'--test-reporter={name} --test-reporter-destination="{to}"' for name, to in reporters.items()
        )
        return Invocation(command, {"NODE_OPTIONS": " ".join(options)})

    def read(self, site: Site) -> list[Case] | None:
        return read_lines(site)
