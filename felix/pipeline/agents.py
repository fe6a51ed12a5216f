"""A run's agents: one worker whose conversation spans the stages, and a fresh one for each review."""

import uuid
from contextlib import closing
from dataclasses import asdict

from felix.agents.runtime import Conversation, Workplace
from felix.domain.events import EventKind
from felix.domain.reports import Report
from felix.domain.stops import Blocked, BlockKind, Stop
from felix.pipeline.job import Job
from felix.pipeline.setup import run_setup
from felix.pipeline.templates import render
from felix.sandbox.sandbox import Limits

COMMAND_TIME_LIMIT_SECONDS = 600
REPOSITORY_GUIDES = ("AGENTS.md", "CLAUDE.md")


class Agents:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._worker: Conversation | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def ask_worker(self, limits: Limits, **variables: object) -> Report:
        progress = self._job.progress
        if progress.report is None:
            worker = self._open_worker()
            was_asked = progress.asked and progress.briefed
            prompt = self._prompt(
                "continue" if was_asked else progress.step.stage,
                with_briefing=not progress.briefed,
                replies=progress.replies[progress.replies_told if progress.briefed else 0 :],
                **variables,
            )
            self._take_turn(worker, prompt, limits)
        return self._report()

    def ask_reviewer(self, **variables: object) -> Report:
        progress = self._job.progress
        if progress.report is None:
            prompt = self._prompt("review", with_briefing=True, replies=progress.replies, **variables)
            with closing(self._job.runtime.open(str(uuid.uuid4()), self._workplace())) as reviewer:
                self._take_turn(reviewer, prompt, Limits(read_only=True))
        return self._report()

    def _open_worker(self) -> Conversation:
        job, progress = self._job, self._job.progress
        if self._worker is None:
            if progress.conversation is None or not job.runtime.remembers(progress.conversation):
                if progress.conversation and progress.context:
                    job.log(
                        EventKind.NOTE,
                        "The agent's transcript is gone. A fresh agent starts from the context files.",
                    )
                progress.conversation, progress.briefed = str(uuid.uuid4()), False
                job.save()
            self._worker = job.runtime.open(progress.conversation, self._workplace())
        return self._worker

    def _take_turn(self, conversation: Conversation, prompt: str, limits: Limits) -> None:
        job, progress = self._job, self._job.progress
        job.stop.check()
        job.log(EventKind.PROMPT, prompt)
        turn = conversation.send(prompt, limits)
        stage, cost = progress.step.stage, turn.usage.cost_usd
        if cost:
            progress.cost_by_stage[stage] = progress.cost_by_stage.get(stage, 0) + cost
            job.log(EventKind.COST, f"${cost:.4f}", **asdict(turn.usage))
        if conversation is self._worker and (cost or not isinstance(turn.outcome, Stop)):
            progress.asked = progress.briefed = True
            progress.replies_told = len(progress.replies)
        if isinstance(turn.outcome, Stop):
            raise turn.outcome
        progress.report = Report.model_validate(job.redact.within(turn.outcome.model_dump()))
        job.log(EventKind.REPORT, progress.report.summary)
        job.save()

    def _report(self) -> Report:
        progress = self._job.progress
        report = progress.report
        assert report is not None
        if report.blocked and report.blocked.strip():
            progress.report = None
            raise Blocked(BlockKind.QUESTION, report.blocked.strip())
        return report

    def _prompt(self, template: str, *, with_briefing: bool, **variables: object) -> str:
        job = self._job
        guides = {name: job.clone.read(job.work.base, name) for name in REPOSITORY_GUIDES if with_briefing}
        return render(
            template,
            stage=job.progress.step.stage,
            ticket=job.ticket,
            project=job.project,
            progress=job.progress,
            with_briefing=with_briefing,
            guides={name: text for name, text in guides.items() if text.strip()},
            **variables,
        )

    def _workplace(self) -> Workplace:
        job = self._job
        timeout = max([COMMAND_TIME_LIMIT_SECONDS, *(check.timeout for check in job.project.checks)])
        return Workplace(
            worktree=job.places.worktree,
            system_prompt=render("system"),
            shell=lambda command, limits: job.sandbox.run(
                command, by="agent", timeout=timeout, limits=limits
            ),
            setup=lambda: run_setup(job, by="agent"),
            log=job.log,
            stop=job.stop,
        )
