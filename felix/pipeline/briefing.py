"""Write the message that starts or continues a stage. An agent is told each thing once."""

import platform
from dataclasses import dataclass

from felix.domain.events import EventKind
from felix.domain.lessons import Lesson
from felix.knowledge.skills.library import Library
from felix.pipeline.baselines import baseline
from felix.pipeline.handoff import PLAN, SPEC
from felix.pipeline.job import Job
from felix.pipeline.lessons import lessons_for
from felix.pipeline.progress import Agent, Step
from felix.pipeline.templates import render

REPOSITORY_GUIDES = ("AGENTS.md", "CLAUDE.md")


@dataclass(frozen=True)
class Message:
    text: str
    lessons: list[Lesson]
    approved: list[str]
    replies: int

    def note_told(self, agent: Agent) -> None:
        """Only once the model has answered, since a request that failed may never have reached it."""
        if not agent.briefed:
            agent.lessons_told, agent.approved_told = [], []
        agent.briefed, agent.replies_told = True, self.replies
        agent.lessons_told += [lesson.id for lesson in self.lessons]
        agent.approved_told += self.approved


def write_message(job: Job, agent: Agent, variables: dict[str, object]) -> Message:
    progress, files, is_new = job.progress, job.repository_files, not agent.briefed
    chosen = [] if progress.step is Step.LEARN else lessons_for(job, str(variables.get("diff") or ""))
    lessons = [each for each in chosen if is_new or each.id not in agent.lessons_told]
    approved = {
        name: progress.context[name]
        for name in (SPEC, PLAN)
        if name in progress.context and (is_new or name not in agent.approved_told)
    }
    task = "\n".join([job.ticket.title, *job.ticket.criteria])
    skills = Library(job.home).for_ticket(task) if is_new and agent is progress.worker else []
    if skills:
        job.log(EventKind.NOTE, f"Skills: {', '.join(skill.name for skill in skills)}.")
    guides = {name: job.clone.read(job.work.base, name) for name in REPOSITORY_GUIDES if is_new}
    checks = job.project.test_checks if progress.step is Step.WRITE_TESTS else []
    known = (baseline(job, check).tests for check in checks)
    is_continued = progress.asked and agent.briefed
    command = None if is_continued else files.commands.get(progress.stage)
    text = render(
        "continue" if is_continued else progress.stage,
        stage=progress.stage,
        ticket=job.ticket.model_copy(update={"description": files.expand(job.ticket.description)}),
        project=job.project,
        progress=progress,
        worktree=str(job.places.worktree),
        system=platform.system(),
        with_briefing=is_new,
        is_forked=agent.forked_from is not None,
        replies=list(map(files.expand, progress.replies[0 if is_new else agent.replies_told :])),
        guides={name: text for name, text in guides.items() if text.strip()},
        lessons=lessons,
        skills=skills,
        approved=approved,
        example_tests=[next(iter(tests)) for tests in known if tests],
        command=command,
        own_advice=command is None or command.mode == "extend",
        **variables,
    )
    return Message(job.redact(text), lessons, list(approved), len(progress.replies))
