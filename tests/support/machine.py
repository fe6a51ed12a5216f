import json
import os
import pty
import select
import subprocess
import time

from felix.demo.script import report, shell
from tests.support.world import BIN

PROBLEM = "why is it broken?"


def named(*commands):
    return [
        {"command": command, "purpose": f"Check {number}"} for number, command in enumerate(commands, start=1)
    ]


class Machine:
    """Runs `felix "problem"` in a directory of the test's own, which is all that it may break or repair."""

    def __init__(self, world):
        self.world, self.directory = world, world.root / "machine"
        self.directory.mkdir()

    def script(self, *, look, sees, probes, fixes=(), guards=(), tries=(), again=(), **fields):
        diagnosis = report(
            "The cause.",
            evidence=[{"command": look, "output": sees}],
            probes=named(*probes),
            guards=named(*guards),
            plan=named(*fixes),
            **fields,
        )
        self.world.model.finished_turns.clear()
        self.world.model.scripts[PROBLEM] = {
            "diagnose": [[*([shell(each)] for each in (*tries, look)), [diagnosis]], [[diagnosis]]],
            "fix": [
                [*([shell(each)] for each in steps), [report("It is all fixed now.")]]
                for steps in (fixes, again)
            ],
        }

    def names(self):
        return sorted(path.name for path in self.directory.iterdir())

    def felix(self, *arguments):
        argv = [BIN / "felix", *arguments]
        return subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=self.directory,
            timeout=120,
            check=False,
        )

    def repair(self, *flags):
        """With no terminal. The exit status, and the record."""
        run = self.felix(PROBLEM, *flags, "--json")
        self.said = run.stderr
        assert run.stdout, run.stderr
        return run.returncode, json.loads(run.stdout)

    def repair_at_terminal(self, *flags, answers):
        """`answers` pairs each question that must come with its reply. The status, and the screen."""
        ours, theirs = pty.openpty()
        process = subprocess.Popen(
            [BIN / "felix", PROBLEM, *flags], stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.directory
        )
        screen, answered, answers, deadline = "", 0, list(answers), time.monotonic() + 90
        try:
            while (has_output := select.select([ours], [], [], 0.05)[0]) or process.poll() is None:
                assert time.monotonic() < deadline, screen
                screen += os.read(ours, 65_536).decode(errors="replace") if has_output else ""
                if answers and answers[0][0] in screen[answered:]:
                    os.write(ours, f"{answers.pop(0)[1]}\n".encode())
                    answered = len(screen)
        finally:
            process.kill()
            process.wait()
            os.close(ours)
            os.close(theirs)
        assert answers == [], screen
        return process.returncode, screen
