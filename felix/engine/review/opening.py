"""Open a pull request that was waiting for a click."""

from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.review import PullState
from felix.domain.tickets import Ticket
from felix.engine.cloning import clone_of, require_branch
from felix.engine.steering import at_rest, editing_run, progress_of
from felix.pipeline.progress import Step
from felix.pipeline.pull_request import open_or_update, proposal_of

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def open_pull(engine: Engine, ticket_id: int, given: dict[str, str | bool], base: str | None) -> Ticket:
    with at_rest(engine, ticket_id):
        ticket = engine.store.tickets.get(ticket_id)
        project, progress = engine.store.projects.get(ticket.project), progress_of(engine, ticket)
        token, review = engine.keys.get("github"), ticket.review
        if ticket.pr_url:
            raise FelixError(f"Ticket {ticket_id} has a pull request already: {ticket.pr_url}")
        if not review or review.state is not PullState.READY or progress.step is not Step.FINISHED:
            raise FelixError(f"Ticket {ticket_id} has no finished work that waits for its pull request.")
        if not token or not project.github:
            raise FelixError("A pull request needs a GitHub token. Add one in Settings.")
        assert progress.work is not None
        proposal = progress.chosen = proposal_of(progress, ticket, project).model_copy(update=given)
        is_elsewhere = base is not None and base != review.base
        if is_elsewhere and progress.stack:
            raise FelixError(f"Ticket {ticket_id} is built on other tickets, which decide its base.")
        if base and is_elsewhere:
            _refuse_to_carry(engine, ticket, progress.work.base, review.base, base)
        else:
            open_or_update(token, project.github, progress, proposal)
        with editing_run(engine, ticket_id) as (ticket, stored):
            stored.chosen = proposal
            stored.pr_url = progress.pr_url
            stored.pr_described_as = progress.pr_described_as
            if is_elsewhere:
                # The evidence is about the old base, so the run proves it on the new one, and then opens it.
                ticket.review = review.model_copy(update={"base": base})
                engine.board.enqueue(ticket)
            else:
                ticket.pr_url = progress.pr_url
                ticket.review = review.model_copy(update={"state": PullState.OPEN, "draft": proposal.draft})
                text = f"The pull request is open: {ticket.pr_url}"
                engine.journal.add(ticket, EventKind.PUBLISHED, text, url=ticket.pr_url)
    return ticket


def _refuse_to_carry(engine: Engine, ticket: Ticket, built_on: str, old: str, new: str) -> None:
    project = engine.store.projects.get(ticket.project)
    if not clone_of(engine, project).contains(require_branch(engine, project, new), built_on):
        raise FelixError(
            f"This work is built on commits of {old} that {new} lacks, and the pull request would carry "
            f"them. To have it on {new}, start the ticket over from that branch."
        )
