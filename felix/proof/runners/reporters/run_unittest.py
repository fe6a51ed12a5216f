"""`python -m unittest`, with each result also written to $FELIX_REPORT. Runs on the project's own Python."""

import json
import os
import re
import sys
import unittest
from pathlib import Path


def file_of(module):
    for root in sys.path:
        for suffix in (".py", "/__init__.py"):
            path = Path(root, module.replace(".", "/") + suffix)
            if path.is_file():
                return str(path.absolute())
    return module


def line(test, outcome, message=""):
    test = getattr(test, "test_case", test)  # A subtest counts for its test.
    if type(test).__module__ == "unittest.loader":
        outcome = "BROKEN" if outcome == "FAILED" else outcome
        return {"file": file_of(test._testMethodName), "outcome": outcome, "message": message}
    fixture = re.fullmatch(r"(\w+) \((.*)\)", test.id())  # Such as `setUpClass (module.Class)`.
    dotted = f"{fixture[2]}.{fixture[1]}" if fixture else test.id()
    module = max((name for name in list(sys.modules) if dotted.startswith(name + ".")), key=len, default="")
    names = dotted[len(module) :].strip(".").split(".")
    return {"file": file_of(module), "names": names, "outcome": outcome, "message": message}


class Result(unittest.TextTestResult):
    def startTestRun(self):
        self.passed = []

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed.append(test)

    def stopTestRun(self):
        lines = [line(test, "SKIPPED") for test, _ in self.skipped + self.expectedFailures]
        lines += [line(test, "PASSED") for test in self.passed]
        lines += [line(test, "FAILED", message) for test, message in self.failures + self.errors]
        lines += [line(test, "FAILED", "Unexpected success") for test in self.unexpectedSuccesses]
        report.write_text("\n".join(map(json.dumps, [*lines, {"outcome": "END"}])))


class Runner(unittest.TextTestRunner):
    resultclass = Result


if __name__ == "__main__":
    report = Path(os.environ.pop("FELIX_REPORT"))
    sys.path[0] = str(Path.cwd())
    unittest.main(module=None, testRunner=Runner)
