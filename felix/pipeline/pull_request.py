"""The pull request's title and text."""

from felix.domain.text import shorten
from felix.pipeline.handoff import IMPLEMENTATION
from felix.pipeline.job import Job
from felix.pipeline.templates import render

LISTED = 50


def pull_request_title(job: Job) -> str:
    return job.redact(" ".join((job.progress.pr_title or "").split()) or job.ticket.title)


def pull_request_body(job: Job, tree: str) -> str:
    progress = job.progress
    description = progress.pr_description or progress.context.get(IMPLEMENTATION, "")
    body = render(
        "pull-request",
        ticket=job.ticket,
        progress=progress,
        evidence=progress.evidence,
        description=shorten(description.strip(), 12_000),
        changes=job.clone.changes(job.work.base, tree),
        listed=LISTED,
    )
    return job.redact(body)
