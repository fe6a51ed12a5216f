"""Draw lessons from what people said. A fresh agent does it, which has read no stranger's comment."""

from felix.domain.events import EventKind
from felix.domain.lessons import Source
from felix.domain.stops import Blocked
from felix.domain.text import count, shorten
from felix.knowledge.lessons import nearest
from felix.pipeline.agents import Agents
from felix.pipeline.job import Job
from felix.pipeline.progress import Step

LONGEST_REMARKS = 100_000
LONGEST_QUOTE = 300


def learn(job: Job, agents: Agents) -> Step:
    progress, remarks = job.progress, job.progress.remarks
    cap_counts_from = progress.cap_counts_from
    try:
        report = agents.ask_reviewer(
            remarks=[
                each.model_copy(update={"text": shorten(each.text, LONGEST_REMARKS // len(remarks))})
                for each in remarks
            ],
            answers=_untainted_answers(job),
            known=nearest(
                job.lessons.all(), " ".join(f"{each.text} {each.about}" for each in remarks), job.home
            ),
        )
    except Blocked as blocked:
        # Proven work does not wait for this. Nor has anyone agreed to spend past the cap.
        progress.cap_counts_from = cap_counts_from
        job.log(EventKind.NOTE, f"No lessons were drawn. The next revision tries again. {blocked.reason}")
        return Step.PUBLISH

    sources = {
        number: Source(
            author=each.author, quote=each.text[:LONGEST_QUOTE], ticket_id=job.ticket.id, url=each.url
        )
        for number, each in enumerate(remarks, start=1)
    }
    learned = job.lessons.absorb(
        [(each, [sources[number] for number in each.sources if number in sources]) for each in report.lessons]
    )
    lines = [f"- {lesson.text}" for lesson in learned]
    heading = (
        f"Learned {count(len(learned), 'lesson')}:" if learned else "Nothing here is a lesson for later."
    )
    job.log(EventKind.NOTE, "\n".join([heading, *lines]), learned=[lesson.id for lesson in learned])
    progress.remarks = []
    return Step.PUBLISH


def _untainted_answers(job: Job) -> dict[str, str]:
    """An answer shows when a remark was mistaken. But its author may have read a stranger's words."""
    if (revision := job.progress.revision) is None:
        return {}
    said = (comment for thread in revision.threads for comment in thread.comments)
    return revision.answers if all(each.can_write or each.by_felix for each in said) else {}
