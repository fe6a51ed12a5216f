"""Become an agent's CLI, under terms that its SDK cannot set. Run as a script, so it imports no Felix."""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    # Ctrl-C goes to the terminal's whole process group, and stopping the agent is Felix's job.
    os.setsid()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # The SDK can only add to the environment, so Felix blanks what the CLI must not have.
    os.execve(sys.argv[1], sys.argv[1:], {name: value for name, value in os.environ.items() if value})
