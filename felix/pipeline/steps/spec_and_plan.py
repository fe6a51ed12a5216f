"""The two stages that a ticket may ask for, each behind a gate."""

import posixpath

from felix.domain.columns import Kind
from felix.domain.errors import FelixError
from felix.domain.proposals import checked
from felix.domain.reports import Report
from felix.pipeline.agents import Agents
from felix.pipeline.drafting import approved_version, drafted
from felix.pipeline.gates import Version
from felix.pipeline.handoff import PLAN, SPEC, hand_over
from felix.pipeline.job import Job
from felix.pipeline.progress import Step

MOST_FILES = 500


def spec(job: Job, agents: Agents) -> Step:
    def read(report: Report) -> Version:
        # What the user wrote stays, whatever the model says. Only the user can take it out.
        together = list(dict.fromkeys([*job.ticket.criteria, *map(str.strip, report.criteria)]))
        criteria = checked("The spec", title="Spec", criteria=together).criteria
        if not criteria:
            raise FelixError("The spec has no acceptance criteria. List them in `criteria`.")
        return Version(text=report.summary, criteria=criteria)

    if job.choices.spec:
        approved = approved_version(job, drafted(job, agents, read))
        hand_over(job, SPEC, approved.document)
        _adopt_criteria(job, approved.criteria)
    return after_spec(job)


def after_spec(job: Job) -> Step:
    return Step.PLAN if job.choices.plan else begin_building(job)


def _adopt_criteria(job: Job, criteria: list[str]) -> None:
    assert job.progress.brief is not None
    if criteria != job.ticket.criteria:
        job.ticket.criteria = job.progress.brief.goals = criteria
        job.desk.edit(criteria=criteria, revision=job.ticket.revision + 1)
        job.save()


def plan(job: Job, agents: Agents) -> Step:
    def read(report: Report) -> Version:
        expect_files(job, report.files or job.progress.files)
        return Version(text=report.summary)

    if job.choices.plan:
        hand_over(job, PLAN, approved_version(job, drafted(job, agents, read)).document)
    return begin_building(job)


def expect_files(job: Job, paths: list[str]) -> None:
    named = (posixpath.normpath(path.strip()).removeprefix(f"{job.worktree.path}/") for path in paths)
    job.progress.files = sorted(set(named) - {".", "/"})[:MOST_FILES]


def begin_building(job: Job) -> Step:
    """Files are claimed only now, so that a ticket which waits for approval holds up no other."""
    job.desk.claim_files(job.progress.files, anyway=job.progress.may_collide)
    return Step.WRITE_TESTS if job.ticket.kind is Kind.CHANGE else Step.IMPLEMENT
