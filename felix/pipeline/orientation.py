"""What one ticket's explorer learned about the repository, for the next. It lapses in a week."""

from felix.domain.text import shorten
from felix.pipeline.job import Job

LONGEST = 3000


def orientation(job: Job) -> str | None:
    notes: str | None = job.baselines.get(_key(job))
    return notes


def keep_orientation(job: Job, notes: str | None) -> None:
    if notes and notes.strip():
        job.baselines.put(_key(job), shorten(notes.strip(), LONGEST))


def _key(job: Job) -> str:
    return f"orientation of {job.project.directory}, added at {job.project.created_at}"
