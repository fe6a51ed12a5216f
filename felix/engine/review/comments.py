"""A run's comments: a copy of GitHub's, and those left on the board."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.review import Comment, Origin
from felix.domain.tickets import Ticket
from felix.home.turns import taking_turns

if TYPE_CHECKING:
    from felix.engine.engine import Engine


@contextmanager
def changing_comments(engine: Engine, ticket: Ticket) -> Iterator[dict[str, Comment]]:
    """For a ticket that is being edited. Stores what the body changes, and counts it for the card."""
    if ticket.review is None or ticket.run_id is None:
        raise FelixError(f"Ticket {ticket.id} has published nothing yet, so there is nothing to review.")
    before = {comment.id: comment for comment in engine.store.comments.of(ticket.run_id)}
    comments = {key: comment.model_copy() for key, comment in before.items()}
    yield comments
    for comment in comments.values():
        comment.run_id = ticket.run_id
    if comments != before:
        engine.store.comments.remove(ticket.run_id, [*before.keys() - comments.keys()])
        engine.store.comments.save([each for key, each in comments.items() if each != before.get(key)])
        is_news = any(each.is_waiting and key not in before for key, each in comments.items())
        ticket.review = ticket.review.model_copy(
            update={
                "waiting": sum(each.is_waiting for each in comments.values()),
                "from_strangers": sum(each.is_open and not each.is_trusted for each in comments.values()),
                "hands_off": ticket.review.hands_off and not is_news,
                "version": ticket.review.version + 1,
            }
        )
        ticket.notice = None if is_news else ticket.notice


def sync_comments(engine: Engine, ticket_id: int) -> None:
    from felix.github.comments import read_talk
    from felix.pipeline.remote import pull_of

    with taking_turns(("comments", engine.home.data, ticket_id), engine.closing):
        seen = engine.store.tickets.get(ticket_id)
        if not seen.pr_url or seen.run_id is None:
            return
        pull = pull_of(engine.store.projects.get(seen.project), engine.keys.get("github"), seen.pr_url)
        talk = read_talk(pull, known={(each.id, each.body) for each in engine.store.comments.of(seen.run_id)})
        with engine.board.editing(ticket_id, "felix") as ticket:
            if ticket.review is None or ticket.pr_url != seen.pr_url:
                return
            ticket.review = ticket.review.model_copy(update={"unsubmitted": talk.unsubmitted})
            with changing_comments(engine, ticket) as comments:
                fresh = [
                    Comment.model_validate(engine.redact.within(each.model_dump())) for each in talk.comments
                ]
                _merge_in(comments, fresh)
                # A restored backup, or a dropped revision, may not know of replies that were made.
                answered = {digest: mark.revision for mark in talk.marks for digest in mark.digests}
                for comment in fresh:
                    comment.taken_in = comment.taken_in or answered.get(comment.digest)


def _merge_in(comments: dict[str, Comment], fresh: list[Comment]) -> None:
    for gone in comments.keys() - {comment.id for comment in fresh}:
        if comments[gone].origin is not Origin.BOARD and not comments[gone].taken_in:
            del comments[gone]
    for comment in fresh:
        # An edited comment is a new one: above all, a stranger's must be accepted again.
        if (old := comments.get(comment.id)) and old.body == comment.body:
            comment.can_write |= old.can_write
            comment.decision, comment.taken_in = old.decision, old.taken_in
        comments[comment.id] = comment
