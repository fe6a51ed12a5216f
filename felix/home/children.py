"""Start another Felix, which ends when this one closes its input, or dies."""

import re
import subprocess
import sys
from contextlib import ExitStack
from typing import NamedTuple

FELIX = (sys.executable, "-P", "-m", "felix")


class Child(NamedTuple):
    process: subprocess.Popen[str]
    link: str | None  # With None, it ended before it served anything.


def start_serving(lifetime: ExitStack, *arguments: str) -> Child:
    argv = [*FELIX, *arguments, "--headless", "--until-input-ends"]
    process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdin is not None and process.stdout is not None
    lifetime.enter_context(process.stdout)
    lifetime.enter_context(process.stdin)
    links = (re.search(r"http://\S+", line) for line in process.stdout)
    return Child(process, next((found[0] for found in links if found), None))
