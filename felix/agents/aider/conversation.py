"""The loop that Aider lacks: run it, then the model's commands, and go round until it reports."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from felix.agents.aider.replies import Reply
from felix.agents.aider.rounds import Installation, run_round
from felix.agents.aider.transcript import Exchange, Transcript
from felix.agents.failures import no_report
from felix.agents.guard import why_refused
from felix.agents.reporting import SETUP, LeanSchema, as_result
from felix.agents.runtime import BudgetSpent, Turn, Workplace
from felix.domain.events import EventKind
from felix.domain.spending import Usage
from felix.domain.stops import Stop
from felix.domain.text import shorten
from felix.sandbox.sandbox import Limits

INSTRUCTIONS = Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")
MOST_ROUNDS = 100
MOST_IDLE_ROUNDS = 2  # In a row, with no edit tried, no command and no report that can be read.
GO_ON = "Go on, with a <shell> command or with the <report>."
ONLY_READS = "This stage only reads, so your edits were not made. Put what you found in your report."


class AiderConversation:
    def __init__(self, aider: Installation, workplace: Workplace, transcript: Transcript, path: Path) -> None:
        self._aider, self._workplace = aider, workplace
        self._transcript, self._path = transcript, path
        self._spent = Usage()
        schema = json.dumps(workplace.report_type.model_json_schema(schema_generator=LeanSchema))
        how = INSTRUCTIONS.format(shell=workplace.shell_description, setup=SETUP, schema=schema)
        self._instructions = f"{workplace.system_prompt}\n\n{how}"

    def close(self) -> None:
        pass

    def send(self, prompt: str, limits: Limits) -> Turn:
        workplace, transcript = self._workplace, self._transcript
        message = f"{prompt}\n\n{transcript.unsent}".strip()
        usage, idle, last_words = Usage(), 0, ""
        for _ in range(MOST_ROUNDS):
            texts = {"message.md": message, "instructions.md": self._instructions}
            round = run_round(self._aider, workplace, limits, transcript, texts, self._spent)
            usage, self._spent = usage + round.usage, self._spent + round.usage
            workplace.meter(usage)
            for path in round.added:
                workplace.log(EventKind.READ, path)
            transcript.use([*round.added, *round.edited])
            if not round.answers:
                return Turn(None, usage, round.stop)
            last_words = round.answers[-1].text
            reply = Reply.parse(last_words)
            transcript.exchanges.append(Exchange(message=message, reply=last_words))
            problem = ONLY_READS if limits.read_only and reply.has_edits else round.complaint
            report, stop, transcript.unsent = None, round.stop, ""
            if problem:
                workplace.log(EventKind.TOOL_ERROR, shorten(problem, 2000), tool="Edit")
                transcript.unsent = problem
            elif not stop or reply.is_for_felix:
                report, stop = self._act_on(reply, limits, stop)
            transcript.save(self._path)
            stop = stop or (BudgetSpent() if workplace.budget.is_spent_by(self._spent) else None)
            idle = 0 if reply.commands or reply.has_edits or round.added else idle + 1
            if report or stop:
                return Turn(report, usage, stop)
            if idle > MOST_IDLE_ROUNDS:
                break
            message = transcript.unsent or GO_ON
        return Turn(None, usage, no_report(last_words))

    def _act_on(
        self, reply: Reply, limits: Limits, stop: Stop | None
    ) -> tuple[BaseModel | None, Stop | None]:
        workplace, transcript = self._workplace, self._transcript
        try:
            for command in [] if stop else reply.commands:
                transcript.unsent += f"Output of `{command or 'setup'}`:\n\n{self._run(command, limits)}\n\n"
            if reply.report and not reply.commands:
                return workplace.report_type.model_validate_json(reply.report), stop
        except ValidationError as error:
            transcript.unsent = f"The report cannot be read. Give it again.\n\n{shorten(str(error), 2000)}"
        except Stop as stopped:
            return None, stopped
        return None, stop

    def _run(self, command: str | None, limits: Limits) -> str:
        workplace = self._workplace
        if command is not None:
            return as_result(workplace.shell(command, limits), workplace.redact)
        assert workplace.setup is not None
        return why_refused("setup", {}, workplace, limits) or as_result(workplace.setup(), workplace.redact)
