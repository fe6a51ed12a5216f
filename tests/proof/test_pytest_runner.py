"""Real pytest, in the layouts and spellings that projects use."""

import os
import subprocess

import pytest

from felix.proof.runners.base import Site
from felix.proof.runners.pytest import Pytest

SUITE = """
import pytest, unittest

class TestOuter:
    class TestInner:
        @pytest.mark.parametrize("value", ["a.b", "c::d"])
        def test_case(self, value):
            assert value == "a.b"

class Old(unittest.TestCase):
    def test_parts(self):
        for number in (1, 2):
            with self.subTest(number):
                self.assertEqual(number, 1)

@pytest.mark.xfail
def test_known():
    assert 0
"""


@pytest.mark.parametrize(
    "command", ["pytest", "python -m pytest -x -k 'test or (x)'", "pytest | cat", "sh -c 'pytest'"]
)
@pytest.mark.parametrize("settings", ["pytest.ini", "api/pytest.ini"])
def test_each_test_is_named_from_the_repositorys_root(tmp_path, command, settings):
    site = Site(tmp_path / "repo", tmp_path / "repo/api", tmp_path / "reports")
    (site.directory / "tests").mkdir(parents=True)
    (site.worktree / settings).write_text("[pytest]\n")
    (site.directory / "tests/test_suite.py").write_text(SUITE)
    (site.directory / "tests/test_broken.py").write_text("import absent\n")
    invocation = Pytest().invocation(command, site, [])
    subprocess.run(
        invocation.command, shell=True, cwd=site.directory, env=os.environ | invocation.env, check=False
    )

    assert {(case.test.removeprefix("api/tests/"), case.outcome.name) for case in Pytest().read(site)} == {
        ("test_broken.py", "BROKEN"),
        ("test_suite.py::TestOuter::TestInner::test_case[a.b]", "PASSED"),
        ("test_suite.py::TestOuter::TestInner::test_case[c::d]", "FAILED"),
        ("test_suite.py::Old::test_parts", "FAILED"),
        ("test_suite.py::test_known", "SKIPPED"),
    }
