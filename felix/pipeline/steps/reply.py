"""Answer each thread of a revision, once, after its commit has been pushed."""

from felix.domain.events import EventKind
from felix.domain.review import Comment, Origin, Thread
from felix.domain.text import count, shorten, some
from felix.github.comments import Mark, post_reply, read_talk
from felix.pipeline.agents import Agents
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.remote import reaching_remote
from felix.pipeline.templates import render

LONGEST_ANSWER = 10_000


def reply(job: Job, _: Agents) -> Step:
    revision = job.revision
    on_board = [thread for thread in revision.threads if thread.asks[0].origin is Origin.BOARD]
    for thread in on_board:
        answer = {
            "id": f"{revision.key}/{thread.id}",
            "author": "Felix",
            "body": _text(job, thread),
            "by_felix": True,
        }
        job.desk.answer_on_board(Comment(**thread.asks[0].model_dump(exclude={*answer, "at"}), **answer))
    if len(on_board) < len(revision.threads):
        with reaching_remote("reply to the comments"):
            _reply_on_github(job)
    if revision.threads:
        job.log(EventKind.NOTE, f"Replied to {count(len(revision.threads), 'thread')}.")
    elif revision.summary and not revision.changed:
        earlier, latest = (each.commit for each in job.progress.published[-2:])
        paths = job.changed_paths(earlier, latest)
        pushed = f" The branch has gained changes that others made to {some(paths)}." * bool(paths)
        job.progress.notice = f"The agent changed nothing.{pushed} It says: {shorten(revision.summary, 1000)}"
    job.progress.revision = None
    return Step.FINISHED


def _reply_on_github(job: Job) -> None:
    """GitHub itself says which replies exist, since an earlier try may have been stored and then failed."""
    talk = read_talk(job.pull)
    still_there = {comment.thread: comment for comment in reversed(talk.comments)}
    for thread in job.revision.threads:
        first = still_there.get(thread.id)
        if first and _mark(job, thread) not in talk.marks:
            job.stop.check()
            post_reply(job.pull, first, _text(job, thread), _mark(job, thread))


def _mark(job: Job, thread: Thread) -> Mark:
    return Mark(job.revision.key, thread.id, job.revision.number, tuple(each.digest for each in thread.asks))


def _text(job: Job, thread: Thread) -> str:
    revision = job.revision
    return job.redact(
        render(
            "reply",
            asked=thread.asks[0],
            answer=shorten(revision.answers[thread.id], LONGEST_ANSWER),
            revision=revision,
            commit=job.progress.published[-1].commit,
        )
    )
