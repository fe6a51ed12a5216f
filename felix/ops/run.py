"""Diagnose, probe, fix, verify. The verdict comes from the probes, never from the model."""

import time
from collections.abc import Callable

from felix.domain.events import EventKind
from felix.domain.stops import StopSignal
from felix.domain.text import last_lines
from felix.ops.agent import Agent
from felix.ops.gatekeeper import Gatekeeper, Refused
from felix.ops.logbook import Logbook
from felix.ops.permission import Decision, Mode, Person
from felix.ops.record import OpsReport, Probe, Quote, Verdict

MOST_PROBES = 10
SETTLING_SECONDS = 3  # A service that has just been started may not listen yet.
CANNOT_RUN = (126, 127)


class Repair:
    def __init__(
        self, logbook: Logbook, gate: Gatekeeper, mode: Mode, person: Person, stop: StopSignal
    ) -> None:
        self._logbook, self._record, self._log = logbook, logbook.record, logbook.log
        self._gate, self._mode, self._person, self._stop = gate, mode, person, stop

    def carry_out(self, agent: Agent, briefing: Callable[[], dict[str, object]]) -> None:
        record = self._record
        self._enter("diagnose")
        problems = self._take_diagnosis(agent.ask("diagnose", mode=self._mode, problems=[], **briefing()))
        if problems:
            self._take_diagnosis(agent.ask("diagnose", problems=problems))
        self._log(EventKind.REPORT, record.cause)
        if not self._is_worth_fixing():
            return
        failures: list[tuple[Probe, str]] = []
        for _ in range(3 if self._mode.deep else 2):
            steps = len(record.ledger)
            self._enter("fix")
            try:
                record.summary = agent.ask("fix", failures=failures).summary
                self._log(EventKind.REPORT, record.summary)
            finally:
                # Even if the model has failed, the user must learn what its changes did.
                if len(record.ledger) > steps and not self._stop.is_set():
                    failures = self._verify()
            if len(record.ledger) == steps or record.judged() is Verdict.FIXED or record.made_worse:
                return

    def _enter(self, stage: str) -> None:
        self._record.stage = stage
        self._log(EventKind.STAGE, stage)
        self._logbook.save()

    def _take_diagnosis(self, report: OpsReport) -> list[str]:
        """Keeps what holds up, and returns what does not."""
        record = self._record
        record.cause, record.plan, record.bug, record.probes = report.summary, report.plan, report.bug, []
        record.evidence = list(filter(self._was_printed, report.evidence))
        if self._mode.dry_run:
            record.probes = [Probe(**each.model_dump()) for each in report.probes]
            return []
        problems = [
            f"No command printed this, so it is no evidence: {each.output}"
            for each in report.evidence
            if each not in record.evidence
        ]
        problems += ["Cite the output that shows the cause."] * (not report.evidence)
        for is_guard, named in ((False, report.probes), (True, report.guards)):
            for each in named[:MOST_PROBES]:
                problems += filter(None, [self._try_probe(Probe(**each.model_dump(), is_guard=is_guard))])
        if not (probes := [probe for probe in record.probes if not probe.is_guard and not probe.why_not_run]):
            problems.append("Name at least one probe, or Felix can neither see the fault nor allow a fix.")
        elif report.plan and all(probe.before for probe in probes):
            problems.append(
                "Every probe passes, so none shows the fault. Name one that does, or give no plan."
            )
        return problems

    def _was_printed(self, quote: Quote) -> bool:
        wanted = " ".join(quote.output.split())
        return bool(wanted) and any(wanted in " ".join(output.split()) for output in self._gate.outputs)

    def _try_probe(self, probe: Probe) -> str | None:
        self._record.probes.append(probe)
        try:
            result = self._gate.probe(probe.command)
            if result.exit_code in CANNOT_RUN or (probe.is_guard and not result.ok):
                raise Refused(f"It {result.ending}, so it shows nothing. {last_lines(result.output, 3)}")
        except Refused as refusal:
            probe.why_not_run = " ".join(str(refusal).split())
            self._log(EventKind.NOTE, problem := f"`{probe.command}` cannot be a probe. {refusal}".strip())
            return problem
        probe.before = result.ok
        self._tell_of(probe, result.ok)
        return None

    def _is_worth_fixing(self) -> bool:
        mode = self._mode
        if mode.read_only or mode.dry_run or not any(probe.before is False for probe in self._record.probes):
            return False
        # With nobody to ask, a stage in which every step would be refused is not worth paying for.
        risks = [self._gate.rate(step.command) for step in self._record.plan]
        return any(
            risk.tier and (self._person.is_present or mode.decide(risk) is Decision.RUNS) for risk in risks
        )

    def _verify(self) -> list[tuple[Probe, str]]:
        self._enter("verify")
        deadline, failures = time.monotonic() + SETTLING_SECONDS, []
        for probe in (each for each in self._record.probes if not each.why_not_run):
            try:
                while time.monotonic() < deadline and not self._gate.probe(probe.command, quietly=True).ok:
                    self._stop.wait(0.2)
                probe.after, output = (result := self._gate.probe(probe.command)).ok, result.output
            except Refused as refusal:
                probe.after, output = False, str(refusal)
            self._tell_of(probe, probe.after)
            failures += [(probe, last_lines(output))] * (not probe.after)
        return failures

    def _tell_of(self, probe: Probe, passes: bool) -> None:
        self._log(EventKind.VERDICT, f"{'Passes' if passes else 'Fails'}: {probe.purpose}", ok=passes)
