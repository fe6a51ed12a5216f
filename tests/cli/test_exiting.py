import subprocess
import sys

import pytest

# As when Ctrl-C falls while a notebook's thread is inside `warnings`. The reaper's finaliser then warns.
FROZEN_WHILE_WARNING = """
import threading, warnings
from felix.cli.main import felix, main
from felix.home.reaper import watched

with watched(2**22 + 1):
    pass
thread = threading.Thread(target=warnings._lock.__enter__)

@felix.command()
def freeze():
    thread.start()
    thread.join()
    print("Still in the buffer.")
    raise SystemExit(%d)

main()
"""


@pytest.mark.parametrize("status", [0, 3])
def test_felix_exits_with_its_output_and_status_though_a_thread_holds_a_lock_of_pythons(status):
    argv = [sys.executable, "-c", FROZEN_WHILE_WARNING % status, "freeze"]
    ended = subprocess.run(argv, capture_output=True, text=True, timeout=20, check=False)
    assert (ended.returncode, ended.stdout, ended.stderr) == (status, "Still in the buffer.\n", "")
