"""Reviewing published work: its revisions, its pull request and its merge."""

from typing import Any

from felix.domain.errors import FelixError
from felix.domain.review import MergeMethod
from felix.domain.tickets import Description, Reply, Ticket, TicketId, Title
from felix.engine.acting import caller
from felix.engine.commands.diffs import ObjectId
from felix.engine.engine import Engine
from felix.engine.steering import at_rest


def revise_ticket(engine: Engine, id: TicketId, request: Reply | None = None) -> Ticket:
    """Continue the agent's conversation with a request, or without one, address the unresolved comments."""
    from felix.engine.review.revisions import revise_for_comments, start_revision
    from felix.pipeline.revisions import Cause

    if request == "":
        raise FelixError("The request is empty. Say what should change.")
    if request:
        return start_revision(engine, id, Cause.REQUEST, engine.redact(request))
    return revise_for_comments(engine, id)


def drop_revision(engine: Engine, id: TicketId) -> Ticket:
    """Back to Dev Complete as it was last pushed. The revision's work is kept under a ref."""
    from felix.engine.review import revisions

    return revisions.drop_revision(engine, id)


def check_pulls(engine: Engine) -> list[Ticket]:
    """Look at all published work now, as a board does by itself. Returns the tickets that it looked at."""
    from felix.engine.review.looking import look

    watched = engine.store.tickets.under_review()
    look(engine)
    engine.watcher.look_at_branches()
    return [engine.store.tickets.get(ticket.id) for ticket in watched]


def pull_proposal(engine: Engine, id: TicketId) -> dict[str, Any]:
    """What `open_pull` would open, and the branches that it could be based on."""
    from felix.engine.cloning import remote_branch_names
    from felix.engine.steering import progress_of
    from felix.pipeline.pull_request import proposal_of

    ticket = engine.store.tickets.get(id)
    project = engine.store.projects.get(ticket.project)
    proposal = proposal_of(progress_of(engine, ticket), ticket, project)
    base = [ticket.review.base] if ticket.review else []
    return proposal.model_dump() | {"branches": sorted({*base, *remote_branch_names(engine, project)})}


def open_pull(
    engine: Engine,
    id: TicketId,
    title: Title | None = None,
    description: Description | None = None,
    base: str | None = None,
    draft: bool | None = None,
) -> Ticket:
    from felix.engine.review import opening
    from felix.github.pulls import MAX_DESCRIPTION, MAX_TITLE

    for what, text, limit in (("title", title, MAX_TITLE), ("description", description, MAX_DESCRIPTION)):
        if len(text or "") > limit:
            raise FelixError(f"The {what} has {len(text or ''):,} characters, and the limit is {limit:,}.")
    given = engine.redact.within({"title": title, "description": description, "draft": draft})
    return opening.open_pull(
        engine, id, {key: value for key, value in given.items() if value is not None}, base or None
    )


def merge_ticket(
    engine: Engine,
    id: TicketId,
    method: MergeMethod | None = None,
    anyway: bool = False,
    head: ObjectId | None = None,
) -> Ticket:
    """Refuses if there is a doubt, unless `anyway`. `head` is the commit that the caller has seen."""
    from felix.engine.review.looking import look
    from felix.engine.review.merging import merge, note_merged

    if engine.store.tickets.get(id).review is None:
        raise FelixError(f"Ticket {id} has published nothing yet, so there is nothing to merge.")
    look(engine, only=id)
    with at_rest(engine, id):
        ticket = engine.store.tickets.get(id)
        if (review := ticket.review) is None or ticket.is_merged:
            return ticket
        if refusal := review.why_unmergeable:
            raise FelixError(refusal)
        if head not in (None, review.head):
            raise FelixError("Its branch has moved since you looked. Nothing was merged.")
        if (doubts := ticket.doubts) and not anyway:
            again = " To prove it anew, move it to In Progress." * review.needs_proving
            raise FelixError(
                f"Not merged, because {'; '.join(doubts)}. `--anyway` merges it as it is.{again}"
            )
        merge(engine, ticket, review, method)
    return note_merged(engine, id, caller().name)
