"""A run's agents: one worker whose conversation spans the stages, and a fresh one for each review."""

import time
import uuid
from dataclasses import asdict

from felix.agents.runtime import BudgetSpent, Conversation, Turn
from felix.domain.events import EventKind
from felix.domain.lessons import Lesson
from felix.domain.reports import Report
from felix.domain.stops import Blocked, BlockKind
from felix.domain.text import count
from felix.pipeline.baselines import baseline
from felix.pipeline.job import Job
from felix.pipeline.lessons import lessons_for
from felix.pipeline.progress import Agent, Step
from felix.pipeline.templates import render
from felix.pipeline.workplace import workplace
from felix.sandbox.sandbox import Limits

REPOSITORY_GUIDES = ("AGENTS.md", "CLAUDE.md")


class Agents:
    """One conversation is open at a time, so the budget that it was opened with stays true."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._open: tuple[Agent, Conversation] | None = None

    def close(self) -> None:
        if self._open:
            self._open[1].close()
            self._open = None

    def ask_worker(self, limits: Limits, **variables: object) -> Report:
        return self._ask(self._job.progress.worker, limits, variables)

    def ask_reviewer(self, **variables: object) -> Report:
        return self._ask(self._job.progress.reviewer, Limits(read_only=True), variables)

    def _ask(self, agent: Agent, limits: Limits, variables: dict[str, object]) -> Report:
        job, progress = self._job, self._job.progress
        while progress.report is None:
            job.stop.check()
            conversation = self._conversation(agent, job.allowance())
            lessons = self._new_lessons(agent, str(variables.get("diff") or ""))
            prompt = job.redact(self._prompt(agent, variables | {"lessons": lessons}))
            job.log(EventKind.PROMPT, prompt)
            began = time.monotonic()
            turn = conversation.send(prompt, limits)
            self._record(agent, turn, time.monotonic() - began, lessons)
        report = progress.report
        if report.blocked and report.blocked.strip():
            progress.report = None
            raise Blocked(BlockKind.QUESTION, report.blocked.strip())
        return report

    def _conversation(self, agent: Agent, budget_usd: float) -> Conversation:
        job = self._job
        if self._open and self._open[0] is agent:
            return self._open[1]
        self.close()
        if agent.conversation is None or not job.runtime().remembers(agent.conversation):
            if agent.conversation and agent.briefed:
                job.log(
                    EventKind.NOTE,
                    "The agent's transcript is gone. A fresh agent starts from the context files.",
                )
            agent.conversation, agent.briefed = str(uuid.uuid4()), False
            job.save()
        self._open = agent, job.runtime().open(agent.conversation, workplace(job, budget_usd))
        return self._open[1]

    def _new_lessons(self, agent: Agent, diff: str) -> list[Lesson]:
        job = self._job
        if job.progress.step is Step.LEARN:
            return []
        if not agent.briefed:
            agent.lessons_told = []
        lessons = [each for each in lessons_for(job, diff) if each.id not in agent.lessons_told]
        if given := {lesson.id: lesson.text for lesson in lessons}:
            job.progress.lessons_given |= given
            listed = (f"- {text}" for text in given.values())
            job.log(
                EventKind.LESSONS,
                "\n".join([f"Given {count(len(given), 'lesson')}:", *listed]),
                ids=list(given),
            )
        return lessons

    def _record(self, agent: Agent, turn: Turn, seconds: float, lessons: list[Lesson]) -> None:
        job, progress = self._job, self._job.progress
        stage, cost = progress.stage, turn.usage.cost_usd
        if cost:
            progress.cost_by_stage[stage] = progress.cost_by_stage.get(stage, 0) + cost
            job.log(EventKind.COST, f"${cost:.4f}", seconds=round(seconds, 2), **asdict(turn.usage))
        if cost or turn.report:
            progress.asked = agent.briefed = True
            agent.replies_told = len(progress.replies)
            agent.lessons_told += [lesson.id for lesson in lessons]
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

    def _prompt(self, agent: Agent, variables: dict[str, object]) -> str:
        job, progress = self._job, self._job.progress
        guides = {
            name: job.clone.read(job.work.base, name) for name in REPOSITORY_GUIDES if not agent.briefed
        }
        known = (baseline(job, check).tests for check in job.project.checks if check.role == "tests")
        return render(
            "continue" if progress.asked and agent.briefed else progress.stage,
            stage=progress.stage,
            ticket=job.ticket,
            project=job.project,
            progress=progress,
            with_briefing=not agent.briefed,
            replies=progress.replies[agent.replies_told if agent.briefed else 0 :],
            guides={name: text for name, text in guides.items() if text.strip()},
            example_tests=[next(iter(tests)) for tests in known if tests],
            **variables,
        )
