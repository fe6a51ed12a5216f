"""Every command of an ops run passes here: the agent's, the probes, and undo's."""

import threading
from dataclasses import replace
from pathlib import Path

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.redaction import MASK
from felix.domain.stops import StopSignal
from felix.ops.gate.risk import Risk
from felix.ops.gate.shell import rate
from felix.ops.host import run_on_host
from felix.ops.ledger import Preparation
from felix.ops.logbook import Logbook
from felix.ops.permission import Decision, Mode, Person, rating_text
from felix.ops.record import Refusal
from felix.sandbox.process import Completed

CONFIRMATION = "run it"


class Refused(Exception):
    """Says why, for the agent and the user alike."""


class Gatekeeper:
    def __init__(self, logbook: Logbook, mode: Mode, person: Person, stop: StopSignal) -> None:
        self._logbook, self._mode, self._person, self._stop = logbook, mode, person, stop
        self._directory = Path(logbook.record.directory)
        self._approved_reads: set[str] = set()
        self._one_at_a_time = threading.RLock()
        self.outputs: list[str] = []

    def rate(self, command: str) -> Risk:
        return rate(command, (self._directory,))

    def for_agent(self, command: str, *, may_change: bool) -> Completed:
        with self._one_at_a_time:
            self._logbook.record.commands.append(self._logbook.mask(command))
            try:
                result = self._run(command, by="agent", may_change=may_change)
            except (Refused, FelixError) as refusal:
                self._logbook.log(EventKind.NOTE, f"Not run: {command}\n{refusal}")
                if may_change:
                    masked = self._logbook.mask.within({"command": command, "reason": str(refusal)})
                    self._logbook.record.refusals.append(Refusal(**masked))
                return Completed(0, f"[Not run. {refusal}]", 0)
            self.outputs.append(result.output)
            return result

    def probe(self, command: str, *, quietly: bool = False) -> Completed:
        """Raises Refused."""
        return self._run(command, by="felix", may_change=False, quietly=quietly)

    def undo_with(self, command: str) -> Completed:
        """For an inverse, which Felix itself wrote."""
        return self._execute(command, self.rate(command), by="felix")

    def _run(self, command: str, *, by: str, may_change: bool, quietly: bool = False) -> Completed:
        risk = self.rate(command)
        if self._mode.dry_run:
            raise Refused("This is a dry run, so nothing is executed.")
        if risk.tier and not may_change:
            raise Refused(
                f"Only commands that are known to read may run now, and this one is {rating_text(risk)}."
            )
        if risk.tier and MASK in command:
            raise Refused(
                f"It would write {MASK} in place of a secret. Change only the lines that are wrong."
            )
        if (decision := self._mode.decide(risk)) is Decision.BLOCKED:
            raise Refused(
                f"It is {rating_text(risk)}. That takes --yes and a typed confirmation, or the "
                "user's own hands."
            )
        if not risk.tier:
            if decision is not Decision.RUNS and command not in self._approved_reads:
                self._ask(command, risk, decision, [])
                self._approved_reads.add(command)
            return self._execute(command, risk, by=by, quietly=quietly)
        preparation = Preparation(self._logbook, risk)
        if decision is not Decision.RUNS:
            self._ask(command, risk, decision, preparation.lasting)
        with preparation.recorded(
            command, lambda check: self._execute(check, self.rate(check), by="felix", quietly=True).ok
        ) as step:
            self._logbook.log(
                EventKind.NOTE,
                f"Step {len(self._logbook.record.ledger)} is {rating_text(risk)}. "
                f"{_undoing(preparation.lasting)}",
            )
            result = self._execute(command, risk, by=by)
            step.status = "ran" if result.ok else "failed"
        return result

    def _ask(self, command: str, risk: Risk, decision: Decision, lasting: list[str]) -> None:
        if not self._person.is_present:
            raise Refused(f"It is {rating_text(risk)}. There is no terminal to ask on, so the answer is no.")
        facts = "\n".join(
            [f"$ {command}", f"This is {rating_text(risk)}.", *([_undoing(lasting)] if risk.tier else [])]
        )
        if not self._person.agrees(
            f"{facts}\nRun it?", by_typing=CONFIRMATION if decision is Decision.TYPED else None
        ):
            self._stop.check()
            raise Refused("The answer was no.")

    def _execute(self, command: str, risk: Risk, *, by: str, quietly: bool = False) -> Completed:
        log = (lambda *_, **__: None) if quietly else self._logbook.log
        log(EventKind.COMMAND, command, by=by, tier=str(risk.tier))
        # What may hold a key is masked whole: a key has many lines, and output is streamed by the line.
        stream = (
            (lambda _: None) if risk.asks and not risk.tier else (lambda text: log(EventKind.OUTPUT, text))
        )
        result = run_on_host(command, risk, self._directory, self._stop, stream)
        if risk.asks and not risk.tier and result.output:
            log(EventKind.OUTPUT, result.output)
        log(
            EventKind.EXIT,
            result.ending,
            ok=result.ok,
            seconds=round(result.seconds, 2),
            by=by,
            command=command,
        )
        return replace(result, output=self._logbook.mask(result.output))


def _undoing(lasting: list[str]) -> str:
    return f"It cannot be undone: {'; '.join(lasting)}." if lasting else "It can be undone."
