import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from felix.proof.results import Outcome
from felix.proof.runners.base import Case, Invocation, Site, only_call, takes_arguments, text_of

GO_TEST = re.compile(r"\bgo\s+test\b")
TEST_FUNCTION = re.compile(r"^func ((?:Test|Fuzz|Example)\w*)\(", re.MULTILINE)
OUTCOMES = {"run": Outcome.FAILED, "fail": Outcome.FAILED, "pass": Outcome.PASSED, "skip": Outcome.SKIPPED}
# Shows a reader the text inside each event.
AS_TEXT = (
    r"""sed -n -e '/"Output":"=== /d' -e 's/\\t/  /g; s/\\"/'"'"'/g; s/.*"Output":"\([^"]*\)\\n".*/\1/p'"""
)


class _Event(BaseModel):
    Action: str
    Package: str = ""
    ImportPath: str = ""
    Test: str = ""
    Output: str = ""


class GoTest:
    def runs(self, command: str, site: Site) -> bool:
        return takes_arguments(only_call(GO_TEST, command))

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        report = shlex.quote(str(site.reports / "go.jsonl"))
        return Invocation(f"{GO_TEST.sub('go test -json', command)} | tee {report} | {AS_TEXT}")

    def read(self, site: Site) -> list[Case] | None:
        outcomes: defaultdict[str, dict[str, Outcome]] = defaultdict(dict)
        output: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for event in _events(text_of(site.reports / "go.jsonl")):
            package = event.Package or event.ImportPath.partition(" ")[0]
            output[package, event.Test].append(event.Output)
            if event.Action in OUTCOMES:
                outcomes[package][event.Test] = OUTCOMES[event.Action]

        cases = []
        for package, tests in outcomes.items():
            files = _declared_tests(site, package)
            said = "".join(text for (owner, _), texts in output.items() if owner == package for text in texts)
            if tests.pop("", None) is Outcome.FAILED and (not tests or "\npanic: " in said):
                # It did not build, or a panic ended it before the other tests ran.
                unrun = [f"{file}::{name}" for name, file in files.items() if name not in tests]
                cases += [Case(name, Outcome.BROKEN, said) for name in unrun or [package] * (not tests)]
            for test, outcome in tests.items():
                names = test.split("/")
                cases.append(
                    Case(
                        "::".join([files.get(names[0], package), *names]),
                        outcome,
                        "".join(output[package, test]),
                    )
                )
        return cases if outcomes else None


def _events(report: str) -> Iterator[_Event]:
    for line in report.split("\n"):
        try:
            yield _Event.model_validate_json(line)
        except ValidationError:
            # Before Go 1.24, a failed build is told in plain text.
            if failed := re.fullmatch(r"FAIL\s+(\S+) \[(build|setup) failed\]", line):
                yield _Event(Action="fail", Package=failed[1])


def _declared_tests(site: Site, package: str) -> dict[str, str]:
    """The file of each test function: Go reports only the package."""
    for root in (site.directory, *site.directory.parents):
        module = re.search(r"^module\s+(\S+)", text_of(root / "go.mod"), re.MULTILINE)
        if module and root.is_relative_to(site.worktree) and Path(package).is_relative_to(module[1]):
            files = (root / Path(package).relative_to(module[1])).glob("*_test.go")
            found = {name: site.name(file) for file in files for name in TEST_FUNCTION.findall(text_of(file))}
            return {name: file for name, file in found.items() if name != "TestMain"}
    return {}
