"""Which of a project's lessons a run's agent is given."""

from felix.domain.lessons import Lesson
from felix.knowledge.lessons import choose
from felix.pipeline.handoff import EXPLORER
from felix.pipeline.job import Job

READ_OF_EACH = 2000


def lessons_for(job: Job, diff: str) -> list[Lesson]:
    """Chosen again at each stage, as more is known of the task."""
    progress, ticket = job.progress, job.ticket
    asked = (
        [comment.body for thread in progress.revision.threads for comment in thread.asks]
        if progress.revision
        else []
    )
    parts = (
        "\n".join([ticket.title, *ticket.goals]),
        "\n".join(progress.files),
        "\n".join([*progress.replies[-1:], *asked]),
        ticket.description,
        "\n".join(line for line in diff.split("\n") if line.startswith("+")),
        progress.context.get(EXPLORER, ""),
    )
    return choose(job.lessons.all(), "\n".join(part[:READ_OF_EACH] for part in parts), job.home)
