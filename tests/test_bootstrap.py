import os
import pty
import subprocess
import sys

import pytest

from tests.support.world import PROJECT_ROOT

INSTALL = "import bootstrap; bootstrap.install_system_package('bubblewrap', 'why', agreed=False)"


@pytest.mark.parametrize(("answer", "installs"), [("y\n", True), ("\n", False), (None, False)])
def test_a_system_package_is_installed_only_after_a_yes(tmp_path, answer, installs):
    for name, script in {"apt-get": f'echo "$@" >> {tmp_path}/calls', "sudo": '"$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, (answer or "").encode())
    subprocess.run(
        [sys.executable, "-c", INSTALL],
        cwd=PROJECT_ROOT / "scripts",
        env={"PATH": str(tmp_path)},
        stdin=terminal if answer else subprocess.DEVNULL,
        check=True,
    )
    os.close(keyboard)
    os.close(terminal)
    calls = (tmp_path / "calls").read_text() if (tmp_path / "calls").exists() else ""
    assert ("install -y -qq bubblewrap" in calls) is installs


def test_without_node_nothing_is_installed_and_the_cause_is_named(tmp_path):
    argv = [sys.executable, PROJECT_ROOT / "scripts/start", "--yes"]
    ended = subprocess.run(argv, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "needs Node.js 26" in ended.stderr
