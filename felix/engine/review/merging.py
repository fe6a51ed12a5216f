"""Merge at a person's word, and clear up after any merge."""

from typing import TYPE_CHECKING

from felix.domain.columns import Column
from felix.domain.dependencies import ancestors
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.review import MergeMethod, PullState, Review
from felix.domain.runs import RunStatus
from felix.domain.text import some
from felix.domain.tickets import Ticket
from felix.engine.cloning import clone_of
from felix.engine.steering import follow, progress_of
from felix.engine.tidy import tidy_if_done
from felix.git.clone import identity_of
from felix.git.landing import land, remove_branch
from felix.git.runner import GitError
from felix.github.pulls import merge_pull_request
from felix.github.status import Status, status_of
from felix.pipeline.remote import checkout_of, explain, pull_of, upstream_of

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def merge(engine: Engine, ticket: Ticket, review: Review, method: MergeMethod | None) -> None:
    if not ticket.pr_url:
        try:
            _merge_by_git(engine, ticket, review, method or "merge")
        except GitError as error:
            raise FelixError(
                f"Could not merge into {review.base}, which is unchanged: {explain(error)}"
            ) from error
        return
    pull = pull_of(engine.store.projects.get(ticket.project), engine.keys.get("github"), ticket.pr_url)
    status = status_of(pull)
    merge_pull_request(
        pull, review.head, method or status.merge_method, draft_id=status.id if status.draft else None
    )


def note_merged(engine: Engine, ticket_id: int, actor: str) -> Ticket:
    with engine.board.lock:
        with engine.board.editing(ticket_id, actor) as ticket:
            if ticket.review is None or ticket.is_merged:
                return ticket
            review = ticket.review
            ticket.review = Review(
                state=PullState.MERGED, **review.model_dump(include={"base", "proven", "head", "version"})
            )
            ticket.revising = False
            engine.board.place(ticket, Column.DONE)
            ticket.cancelled = False
        engine.journal.add(ticket, EventKind.MERGED, f"Merged into {review.base}.", url=ticket.pr_url)
        follow(engine, ticket)
    with engine.scheduler.holding(ticket_id), engine.board.lock:
        run = engine.store.runs.of(ticket)
        engine.store.runs.save(run.model_copy(update={"status": RunStatus.MERGED}))
    # A branch on GitHub stays, because deleting it would close the pull requests that are based on it.
    project = engine.store.projects.get(ticket.project)
    # Commits that someone added to it may not have been merged.
    is_spent = actor != "felix" or review.head == review.proven
    if review.state is PullState.BRANCH and project.local and ticket.branch and is_spent:
        remove_branch(clone_of(engine, project), upstream_of(project, None), ticket.branch, review.head)
    engine.watcher.wake()  # The base has moved under the other branches.
    return tidy_if_done(engine, ticket_id)


def note_if_stranded(engine: Engine, ticket_id: int, status: Status) -> None:
    """On GitHub, a person can merge a stack from the bottom faster than Felix retargets it."""
    lookup = engine.store.tickets.get
    with engine.board.editing(ticket_id, "felix") as ticket:
        if not (ticket.review and ticket.is_merged and status.base_tip):
            return
        for below in map(lookup, ancestors(ticket, lookup)):
            is_spent = below.is_merged and below.branch == status.base
            if is_spent and below.review and below.review.head != status.base_tip:
                ticket.review = ticket.review.model_copy(update={"stranded": True})
                ticket.notice = (
                    f"Its work has not reached {below.review.base}: it was merged into {below.branch} "
                    f"after #{below.id} was. Start it over, or open a pull request from that branch."
                )
                engine.journal.add(ticket, EventKind.NOTE, ticket.notice)


def _merge_by_git(engine: Engine, ticket: Ticket, review: Review, method: MergeMethod) -> None:
    if method == "rebase":
        raise FelixError("Without GitHub, Felix can merge or squash, and cannot rebase.")
    project = engine.store.projects.get(ticket.project)
    clone, upstream = clone_of(engine, project), upstream_of(project, None)
    base = clone.fetch(upstream, review.base)[review.base]
    merged = clone.merge(base, review.head)
    if merged.conflicts:
        raise FelixError(f"It conflicts with {review.base} in {some(merged.conflicts)}.")
    if merged.tree == clone.tree_of(base):
        raise FelixError(f"Its branch no longer holds any change to {review.base}.")
    commit = review.head
    if method == "squash" or not clone.contains(review.head, base):
        title = " ".join((progress_of(engine, ticket).pr_title or ticket.title).split())
        parents, message = (
            ([base], title) if method == "squash" else ([base, commit], f"Merge {ticket.branch}\n\n{title}")
        )
        commit = clone.commit(merged.tree, parents, f"{message}\n", identity_of(checkout_of(project, clone)))
    land(clone, upstream, commit, review.base)
