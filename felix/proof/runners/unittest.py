import re
import shlex
from collections.abc import Sequence

from felix.proof.runners.base import Case, Invocation, Site, only_call
from felix.proof.runners.lines import REPORT, read_lines

UNITTEST = re.compile(r"-m\s+unittest\b")


class Unittest:
    def runs(self, command: str, site: Site) -> bool:
        return only_call(UNITTEST, command) is not None

    def invocation(self, command: str, site: Site, focus: Sequence[str]) -> Invocation:
        reporter = shlex.quote(str(site.install("run_unittest.py")))
        return Invocation(
            UNITTEST.sub(lambda _: reporter, command), {"FELIX_REPORT": str(site.reports / REPORT)}
        )

    def read(self, site: Site) -> list[Case] | None:
        return read_lines(site)
