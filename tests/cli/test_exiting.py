import subprocess
import sys

import pytest

# As when Ctrl-C falls while a notebook's thread is inside `warnings`. A finaliser that warns then hangs.
FREEZE = """
import os, threading, warnings
from felix.cli.main import felix, main
from felix.home.reaper import watched

def freeze():
    with watched(2**22 + 1):
        pass
    thread = threading.Thread(target=warnings._lock.__enter__)
    thread.start()
    thread.join()
    print("Still in the buffer.")
"""
COMMAND = """
left_open = open(os.devnull)

@felix.command()
def end():
    freeze()
    raise SystemExit(%d)

main()
"""


def ending_of(script, *arguments):
    argv = [sys.executable, "-c", FREEZE + script, *arguments]
    ended = subprocess.run(argv, capture_output=True, text=True, timeout=20, check=False)
    return ended.returncode, ended.stdout, ended.stderr


@pytest.mark.parametrize("status", [0, 3])
def test_felix_exits_with_its_output_and_status_though_a_thread_holds_a_lock_of_pythons(status):
    assert ending_of(COMMAND % status, "end") == (status, "Still in the buffer.\n", "")


def test_so_does_another_program_that_has_run_the_engine():
    assert ending_of("freeze()") == (0, "Still in the buffer.\n", "")
