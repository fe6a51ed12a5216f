import re
import subprocess
import sys

from felix.domain.errors import FelixError
from felix.engine.engine import Engine


def start_demo(engine: Engine) -> dict[str, str]:
    """The demo is a Felix of its own, with its own data. It ends when this one closes its input."""
    argv = [sys.executable, "-P", "-m", "felix", "demo", "--headless", "--until-input-ends"]
    demo = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert demo.stdin is not None and demo.stdout is not None
    engine.on_close.callback(demo.stdout.close)
    engine.on_close.callback(demo.stdin.close)
    for line in demo.stdout:
        if link := re.search(r"http://\S+", line):
            return {"url": link[0]}
    raise FelixError("The demo did not start. Run `felix demo` in a terminal to see why.")
