"""Felix as a newcomer gets it: from a wheel, from a git URL, and by the README's one command."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.world import BIN, PROJECT_ROOT, commit, git, link_of

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture
def source(quiet_world):
    """A repository of the files as they are now, on a PATH that has neither uv nor Node."""
    copy = quiet_world.root / "source"
    for name in git(PROJECT_ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (PROJECT_ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT_ROOT / name, copy / name)
    git(copy, "init", "-q")
    commit(copy, {})

    programs = quiet_world.root / "programs"
    programs.mkdir()
    for name in ("git", "bwrap", "sh", "bash", "env", "uname", "cat", "grep", "sed", "dirname", "basename"):
        if found := shutil.which(name):
            (programs / name).symlink_to(found)
    os.environ["PATH"] = str(programs)
    del os.environ["ANTHROPIC_API_KEY"], os.environ["GITHUB_TOKEN"]
    return copy


def uv(*arguments):
    subprocess.run([BIN / "uv", "-q", *arguments], check=True)


def assert_the_demo_runs(world, browser, *argv):
    demo = world.spawn(*argv, "demo", "--headless", "--port", 0)
    tab = Tab(browser, link_of(demo, seconds=600))
    expect(tab.page.locator(".dev_complete .card")).to_have_count(3, timeout=180_000)
    expect(tab.card(3, "blocked")).to_contain_text("contradict")
    tab.card(2).click()
    tab.button("Session").click()
    tab.sees("Implement, cycle 2")


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_the_demo_runs_when_installed_outside_the_checkout(quiet_world, browser, source, form):
    environment, wanted = quiet_world.root / "installed", f"git+file://{source}"
    if form == "wheel":
        uv("build", "--python", sys.executable, source)
        [wanted] = source.glob("dist/*.whl")
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--compile-bytecode", "--python", environment, wanted)
    shutil.rmtree(source)
    assert_the_demo_runs(quiet_world, browser, environment / "bin/felix")


def test_the_start_command_needs_only_python_and_git(quiet_world, browser, source):
    assert_the_demo_runs(quiet_world, browser, Path(sys.executable).resolve(), source / "scripts/start")
    assert git(source, "status", "--porcelain") == ""
