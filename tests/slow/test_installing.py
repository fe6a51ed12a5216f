"""Felix as a newcomer gets it: from a wheel, from a git URL, and by the README's one command."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from felix.demo.past import add_synthetic_past
from felix.store.store import Store
from tests.support.browser import Tab
from tests.support.world import BIN, PROJECT_ROOT, commit, free_port, git, link_of, printed

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture
def source(quiet_world):
    """A repository of the files as they are now, on a PATH that has no uv."""
    copy = quiet_world.root / "source"
    for name in git(PROJECT_ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (PROJECT_ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT_ROOT / name, copy / name)
    git(copy, "init", "-q")
    commit(copy, {})

    programs = quiet_world.root / "programs"
    programs.mkdir()
    (programs / "python3.14").symlink_to(Path(sys.executable).resolve())
    basics = ("sh", "bash", "env", "uname", "cat", "grep", "sed", "dirname", "basename")
    for name in ("git", "bwrap", "node", "npm", *basics):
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
    if form == "wheel":
        editor = quiet_world.spawn(environment / "bin/felix", "notebook", "--headless", "--port", free_port())
        tab = Tab(browser, printed(editor, r"http://\S+access_token=\S+"))
        expect(tab.page.get_by_text("cells.sql_result").first).to_be_attached()
        assert (quiet_world.root / "felix_history.py").exists()


def test_frames_and_widgets_work_in_jupyter(quiet_world, browser, source):
    world, environment = quiet_world, quiet_world.root / "installed"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, source, "jupyterlab>=4.4,<5")
    with closing((store := Store(world.home.database)).database):
        add_synthetic_past(store, 3)
    code = (
        "import felix.history as history\nfrom felix.ui.widget import BoardWidget, "
        "RunWidget\nhistory.runs()['project']",
        "RunWidget(1, 2)",
        "BoardWidget()",
    )
    cells = [
        {"cell_type": "code", "source": each, "metadata": {}, "outputs": [], "execution_count": None}
        for each in code
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (world.root / "mine.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})
    )
    offline = (
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    )
    options = ("--no-browser", "--allow-root", "-y", "--ip=127.0.0.1", f"--port={free_port()}", *offline)
    lab = world.spawn(environment / "bin/jupyter-lab", *options)

    tab = Tab(browser, printed(lab, r"http://127.0.0.1\S+token=\w+").replace("/lab", "/lab/tree/mine.ipynb"))
    expect(tab.page.get_by_text("| Idle")).to_be_visible()
    tab.page.get_by_role("menuitem", name="Run", exact=True).click()
    tab.page.get_by_text("Run All Cells", exact=True).click()
    expect(tab.page.get_by_role("cell", name="synthetic history").first).to_be_attached()
    expect(tab.page.locator(".timeline .visit.implement").first).to_be_attached()
    expect(tab.page.get_by_role("log")).to_have_count(2)
    tab.page.get_by_role("log").first.scroll_into_view_if_needed()
    tab.photograph("jupyter")
    expect(tab.page.locator(".felix").get_by_text("Welcome to Felix")).to_be_attached()


def test_the_start_command_needs_only_python_node_and_git(quiet_world, browser, source):
    assert_the_demo_runs(quiet_world, browser, Path(sys.executable).resolve(), source / "scripts/start")
    assert git(source, "status", "--porcelain") == ""
