"""The run's one conversation."""

import time
import uuid
from contextlib import suppress
from dataclasses import asdict

from felix.agents.runtime import BudgetSpent, Workplace
from felix.agents.runtimes import runtime_named
from felix.client.connection import Connection, Duty
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.models import Choice
from felix.domain.settings import Settings
from felix.domain.spending import Budget
from felix.domain.stops import StopSignal
from felix.home.keys import Keys
from felix.home.paths import Home
from felix.home.spare import with_room
from felix.ops.gatekeeper import Gatekeeper
from felix.ops.logbook import Logbook
from felix.ops.record import OpsReport
from felix.ops.telling import render
from felix.sandbox.sandbox import Limits

SHELL = "Run a bash command on the user's machine, through Felix's gate. Each call is a new shell."


def from_the_board(home: Home) -> tuple[Settings, list[dict[str, str]]]:
    """The settings and the projects, or else the defaults and none: a repair must not need the database."""
    with suppress(FelixError, OSError), Connection(home, Duty.HOST) as board:
        return Settings(**board.call("status")["settings"]), board.call("list_projects")
    return Settings(), []


class Agent:
    def __init__(self, logbook: Logbook, gate: Gatekeeper, settings: Settings, stop: StopSignal) -> None:
        self._logbook, self._cap_usd = logbook, settings.ticket_cap_usd
        choice = Choice.of(settings.model)
        # A repair needs the shell as the agent's only tool, which Codex and Aider are not given.
        choice = choice if choice.runtime in ("claude", "ollama") else Choice("claude", None)
        scratch = Home.at(next(with_room(logbook.home), logbook.home.data))
        workplace = Workplace(
            worktree=scratch.data,
            system_prompt=render("system"),
            shell=lambda command, limits: gate.for_agent(command, may_change=not limits.read_only),
            shell_description=SHELL,
            setup=None,
            host=None,
            report_type=OpsReport,
            unreadable=(),
            frozen=(),
            redact=logbook.mask,
            budget=Budget(settings.ticket_cap_usd, settings.ticket_cap_tokens, settings.prices),
            meter=lambda _: None,
            model=choice.model,
            silence_seconds=settings.silence_seconds,
            log=logbook.log,
            stop=stop,
            has_guidance=lambda: False,
        )
        runtime = runtime_named(choice.runtime, scratch, Keys(logbook.home), settings)
        self._conversation = runtime.open(str(uuid.uuid4()), workplace, None)

    def close(self) -> None:
        self._conversation.close()

    def ask(self, stage: str, **variables: object) -> OpsReport:
        logbook, began = self._logbook, time.monotonic()
        prompt = logbook.mask(render(stage, record=logbook.record, **variables))
        logbook.log(EventKind.PROMPT, prompt)
        turn = self._conversation.send(prompt, Limits(read_only=stage != "fix"))
        logbook.record.cost_usd += turn.usage.cost_usd or 0
        logbook.log(
            EventKind.COST,
            str(turn.usage),
            seconds=round(time.monotonic() - began, 2),
            **asdict(turn.usage),
        )
        if turn.report:
            return OpsReport.model_validate(logbook.mask.within(turn.report.model_dump()))
        if isinstance(turn.stop, BudgetSpent):
            raise FelixError(f"The run has spent its cap of ${self._cap_usd:.2f}.")
        raise turn.stop or FelixError("The agent's report could not be read.")
