"""Stable cargo has no machine-readable report, so this reads its text."""

import re
import shlex
from collections.abc import Sequence

from felix.domain.text import without_colour
from felix.proof.results import Outcome
from felix.proof.runners.base import Case, Invocation, Site, only_call, takes_arguments, text_of

CARGO_TEST = re.compile(r"\bcargo\s+(?:\+\S+\s+)?test\b")
# These leave out the names, or mix the tests' own output into the results.
UNREADABLE = {"-q", "--quiet", "--nocapture", "--no-capture"}
TARGET = re.compile(
    r"^ +(?:Running (?:unittests )?(\S+) \(.*[/\\](\w+)-\w+\)|Doc-tests (\S+))$", re.MULTILINE
)
RESULT = re.compile(r"^test (.+?) \.\.\. (ok|FAILED|ignored)\b", re.MULTILINE)
FAILURE = re.compile(r"^---- (.+?) stdout ----$(.*?)(?=^---- |^failures:|\Z)", re.MULTILINE | re.DOTALL)
OUTCOMES = {"ok": Outcome.PASSED, "FAILED": Outcome.FAILED, "ignored": Outcome.SKIPPED}


class CargoTest:
    def runs(self, command: str, site: Site) -> bool:
        return takes_arguments(only_call(CARGO_TEST, command)) and UNREADABLE.isdisjoint(command.split())

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        whole = CARGO_TEST.sub(r"\g<0> --no-fail-fast", command.replace(" --no-fail-fast", ""))
        return Invocation(f"{whole} 2>&1 | tee {shlex.quote(str(site.reports / 'cargo.txt'))}")

    def read(self, site: Site) -> list[Case] | None:
        _, *parts = TARGET.split(without_colour(text_of(site.reports / "cargo.txt")))
        cases = []
        for file, target, documented, text in zip(*[iter(parts)] * 4, strict=True):
            messages = dict(FAILURE.findall(text))
            for test, result in RESULT.findall(text):
                # A documentation test is named by its line, which any edit above it moves.
                name = re.sub(r" \(line \d+\).*| - should panic$", "", test)
                if documented:
                    path, _, item = name.partition(" - ")
                    name = f"{site.name(path.removesuffix(' -'))}::doc::{item or documented}"
                else:
                    # In a workspace, every crate has a src/lib.rs.
                    name = "::".join([site.name(file), *[target] * file.startswith("src/"), name])
                cases.append(Case(name, OUTCOMES[result], messages.get(test, "")))
        return cases if parts else None
