"""The files in .agent/context/, through which stages hand over. The checkpoint holds the master copy."""

from felix.domain.stops import Blocked, BlockKind
from felix.home.paths import write_private
from felix.home.workspace import CONTEXT_DIRECTORY, remove_path
from felix.pipeline.job import Job
from felix.pipeline.templates import render

EXPLORER = "explorer.md"
SPEC = "spec.md"
PLAN = "plan.md"
ATTACHMENTS = "attachments"
TEST_FILES = "test-files.md"
IMPLEMENTATION = "implementation.md"
REVIEW_RESULT = "review-result.md"
REVISION = "revision.md"
DIFF = "change.diff"
ASKED = "comments.md"
LONGEST_INLINE = 150_000


def hand_over(job: Job, name: str, text: str) -> None:
    job.progress.context[name] = text
    write_context_file(job, name, text)


def what_was_asked(job: Job, *, with_answers: bool = False) -> str:
    """A revision's comments and failed checks, or where to read them if they are too long for a prompt."""
    if job.progress.revision is None:
        return ""
    text = job.redact(render("asked", revision=job.revision, with_answers=with_answers))
    if len(text) <= LONGEST_INLINE:
        return text
    write_context_file(job, ASKED, text)
    return f"The comments are too long to show here. Read all of them in {CONTEXT_DIRECTORY}/{ASKED}."


def restore_context(job: Job) -> None:
    _make_directory(job)
    for name, text in job.progress.context.items():
        write_context_file(job, name, text)
    remove_path(directory := job.places.context / ATTACHMENTS)
    for name in job.ticket.attachments:
        directory.mkdir(exist_ok=True)
        (directory / name).write_bytes(job.desk.attachment(name))


def write_context_file(job: Job, name: str, text: str) -> None:
    _make_directory(job)
    write_private(job.places.context / name, f"{text.rstrip()}\n", mode=0o644)


def _make_directory(job: Job) -> None:
    directory = job.places.context
    if directory.resolve() != directory or directory.parent.is_file() or directory.is_file():
        raise Blocked(BlockKind.SETUP, f"{directory} must be a plain directory: stages hand over through it.")
    directory.mkdir(parents=True, exist_ok=True)
