"""The pull request's title and text. Felix keeps its evidence current, and leaves a person's edits alone."""

from felix.domain.projects import Project
from felix.domain.text import shorten
from felix.domain.tickets import Ticket
from felix.github.pulls import Draft, open_pull_request
from felix.pipeline.handoff import IMPLEMENTATION
from felix.pipeline.job import Job
from felix.pipeline.progress import Progress, Proposal
from felix.pipeline.templates import render

LISTED = 50
BEGIN, END = "<!-- felix:evidence -->", "<!-- /felix:evidence -->"


def write_evidence(job: Job, tree: str) -> None:
    changes = job.clone.changes(job.work.base, tree)
    progress = job.progress
    progress.pr_evidence = job.redact(
        render(
            "pull-request",
            ticket=job.ticket,
            progress=progress,
            evidence=progress.evidence,
            changes=changes,
            listed=LISTED,
        )
    )


def proposal_of(progress: Progress, ticket: Ticket, project: Project) -> Proposal:
    description = progress.pr_description or progress.context.get(IMPLEMENTATION, "")
    return progress.chosen or Proposal(
        title=" ".join((progress.pr_title or "").split()) or ticket.title,
        description=render(
            "description", progress=progress, description=shorten(description.strip(), 12_000)
        ),
        draft=bool(progress.draft_because) or project.policy.open_pulls == "draft",
    )


def open_or_update(token: str, slug: str, progress: Progress, proposal: Proposal) -> None:
    assert progress.work is not None
    work = progress.work

    def body(current: str) -> str:
        return with_evidence(current, progress.pr_described_as, proposal.description, progress.pr_evidence)

    draft = Draft(
        work.branch,
        work.base_branch,
        proposal.title,
        body,
        proposal.draft,
        work.fork,
        retarget=bool(progress.stack),
    )
    progress.pr_url = open_pull_request(token, slug, draft)
    progress.pr_described_as = proposal.description


def with_evidence(current: str, last_description: str, description: str, evidence: str) -> str:
    before, _, rest = current.replace("\r\n", "\n").partition(BEGIN)
    _, end, after = rest.rpartition(END)
    is_untouched = before.strip() in ("", last_description.strip())
    parts = (description if is_untouched else before, BEGIN, evidence, END, after if end else "")
    return "\n\n".join(filter(None, map(str.strip, parts)))
