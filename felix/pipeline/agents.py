"""A run's agents: one worker whose conversation spans the stages, and a fresh one for each review."""

import time
import uuid
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple

from felix.agents.runtime import BudgetSpent, Conversation, Runtime, Turn
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.lessons import Lesson
from felix.domain.models import Choice
from felix.domain.reports import Report
from felix.domain.spending import Budget, Usage
from felix.domain.stops import Blocked, BlockKind, Stop
from felix.domain.text import count
from felix.pipeline.briefing import Message, write_message
from felix.pipeline.choosing import check_choice, choice_for
from felix.pipeline.job import Job
from felix.pipeline.progress import Agent
from felix.pipeline.workplace import workplace
from felix.sandbox.sandbox import Limits


class _Open(NamedTuple):
    agent: Agent
    choice: Choice
    conversation: Conversation


class _Ahead(NamedTuple):
    id: str
    terms: tuple[Choice, Budget]
    conversation: Conversation


class Agents:
    """One conversation spends at a time, so the budget that it was opened with stays true."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._open: _Open | None = None
        self._ahead: _Ahead | None = None
        if cut_short := job.progress.unsettled:
            self._count(cut_short, seconds=0)

    def close(self) -> None:
        self._close_open()
        self._close_ahead()

    def start_ahead(self, stage: str) -> None:
        """Let a fresh agent's CLI start beside the commands that come before its stage. It sends nothing."""
        job, choice = self._job, choice_for(self._job, stage)
        if choice.runtime != "claude" or self._ahead:
            return
        with suppress(Stop, FelixError):  # The stage will meet the same, and say so.
            budget = job.allowance(job.progress.model_copy())  # A copy, so that a spent cap stays spent.
            name = str(uuid.uuid4())
            place = workplace(job, budget, choice.model, self._meter)
            self._ahead = _Ahead(name, (choice, budget), job.runtime(choice.runtime).open(name, place, None))

    def _close_open(self) -> None:
        if self._open:
            self._open.conversation.close()
            self._open = None

    def _close_ahead(self) -> None:
        if self._ahead:
            self._ahead.conversation.close()
            self._ahead = None

    def ask_worker(self, limits: Limits, **variables: object) -> Report:
        return self._ask(self._job.progress.worker, limits, variables)

    def ask_reviewer(self, **variables: object) -> Report:
        return self._ask(self._job.progress.reviewer, Limits(read_only=True), variables)

    def _ask(self, agent: Agent, limits: Limits, variables: dict[str, object]) -> Report:
        job, progress = self._job, self._job.progress
        while progress.report is None:
            job.stop.check()
            conversation = self._conversation(agent, job.allowance(progress))
            self._close_ahead()
            message = write_message(job, agent, variables)
            self._log_lessons(message.lessons)
            job.log(EventKind.PROMPT, message.text)
            began = time.monotonic()
            turn = conversation.send(message.text, limits)
            self._record(agent, turn, time.monotonic() - began, message)
        report = progress.report
        if report.blocked and report.blocked.strip():
            progress.report = None
            raise Blocked(BlockKind.QUESTION, report.blocked.strip())
        return report

    def _conversation(self, agent: Agent, budget: Budget) -> Conversation:
        job, choice = self._job, choice_for(self._job, self._job.progress.stage)
        if self._open and self._open.agent is agent and self._open.choice == choice:
            return self._open.conversation
        self._close_open()
        check_choice(job, choice)
        runtime = job.runtime(choice.runtime)
        if self._ahead and self._ahead.terms != (choice, budget):
            self._close_ahead()
        if agent.runtime != choice.runtime or not (
            agent.conversation and runtime.remembers(agent.conversation)
        ):
            self._begin(agent, choice, runtime)
        assert agent.conversation is not None
        conversation = self._take_ahead(agent) or runtime.open(
            agent.conversation, workplace(job, budget, choice.model, self._meter), agent.forked_from
        )
        self._open = _Open(agent, choice, conversation)
        return conversation

    def _take_ahead(self, agent: Agent) -> Conversation | None:
        if self._ahead is None or self._ahead.id != agent.conversation:
            return None
        conversation, self._ahead = self._ahead.conversation, None
        return conversation

    def _begin(self, agent: Agent, choice: Choice, runtime: Runtime) -> None:
        job = self._job
        if agent.conversation and agent.briefed:
            agent.forked_from = None
            why = (
                "The agent's transcript is gone"
                if agent.runtime == choice.runtime
                else f"This stage is for {choice}"
            )
            job.log(EventKind.NOTE, f"{why}. A fresh agent starts from the context files.")
        elif job.ticket.follows and agent is job.progress.worker:
            # A copy, so that a later revision of that ticket goes on from where it was.
            earlier = job.desk.progress_of(job.ticket.follows).worker.conversation
            agent.forked_from = earlier if earlier and runtime.remembers(earlier) else None
            told = (
                "This goes on from"
                if agent.forked_from
                else "A fresh agent starts, as there is no transcript of"
            )
            job.log(EventKind.NOTE, f"{told} the conversation of #{job.ticket.follows}.")
        agent.conversation = self._ahead.id if self._ahead and not agent.forked_from else str(uuid.uuid4())
        agent.runtime, agent.briefed = choice.runtime, False
        job.progress.conversations.append(agent.conversation)
        job.save()

    def _log_lessons(self, lessons: list[Lesson]) -> None:
        job = self._job
        if given := {lesson.id: lesson.text for lesson in lessons}:
            job.progress.lessons_given |= given
            listed = (f"- {text}" for text in given.values())
            job.log(
                EventKind.LESSONS,
                "\n".join([f"Given {count(len(given), 'lesson')}:", *listed]),
                ids=list(given),
            )

    def _meter(self, usage: Usage) -> None:
        self._job.progress.unsettled = usage
        self._job.store_progress()

    def _count(self, usage: Usage, seconds: float) -> None:
        progress = self._job.progress
        if usage.cost_usd:
            progress.cost_by_stage[progress.stage] = (
                progress.cost_by_stage.get(progress.stage, 0) + usage.cost_usd
            )
        progress.unpriced_tokens, progress.unsettled = progress.unpriced_tokens + usage.unpriced_tokens, None
        self._job.log(EventKind.COST, str(usage), seconds=round(seconds, 2), **asdict(usage))

    def _record(self, agent: Agent, turn: Turn, seconds: float, message: Message) -> None:
        job, progress = self._job, self._job.progress
        self._count(turn.usage, seconds)
        if turn.usage.cost_usd or turn.usage.tokens or turn.report:
            progress.asked = True
            message.note_told(agent)
        if turn.report:
            progress.report = Report.model_validate(job.redact.within(turn.report.model_dump()))
        job.save()
        if progress.report:
            job.log(EventKind.REPORT, progress.report.summary)
        if turn.stop:
            self.close()
        # Whether a run goes on after its budget is for the allowance to say.
        if not turn.report and not isinstance(turn.stop, BudgetSpent):
            raise turn.stop or Blocked(BlockKind.INTERNAL, "The agent's report could not be read.")
