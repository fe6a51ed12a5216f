"""Moving cards, and the ways on from Blocked."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from felix.domain.columns import Column, Kind, why_not_move
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.review import PullState
from felix.domain.tickets import Activity, ManyIds, Proof, Reply, Ticket, TicketId
from felix.engine.commands.review import revise_ticket
from felix.engine.engine import Engine
from felix.engine.steering import at_rest, editing_run, follow, redraft_if_gated, refuse_if_spent, tidied


def move_ticket(engine: Engine, id: TicketId, column: Column, before: TicketId | None = None) -> Ticket:
    """Above the card `before`, or at the bottom if that is 0. Leaving In Progress stops the run."""
    if column is Column.IN_REVIEW and engine.store.tickets.get(id).column is Column.DEV_COMPLETE:
        return revise_ticket(engine, id)
    with engine.board.lock:
        position = _position(engine, column, before)
        with engine.board.editing(id) as ticket:
            _require_legal(ticket, column)
            if position is not None or ticket.column is not column:
                engine.board.place(ticket, column, position)
        follow(engine, ticket)
        if column is not Column.DONE:
            return engine.store.tickets.get(id)  # Before a slot takes it, and after it has been told to wait.
    return tidied(engine, ticket)


def move_tickets(engine: Engine, ids: ManyIds, column: Column) -> list[Ticket]:
    """Move all of them, in this order, or none."""
    with engine.board.lock:
        with engine.board.editing_all(ids) as tickets:
            moved = [ticket for ticket in tickets if ticket.column is not column]
            for ticket in moved:
                _require_legal(ticket, column, named=True)
            if moved and column is Column.IN_REVIEW:
                raise FelixError("Each card reads its own comments, so move them to In Review one at a time.")
            engine.board.place_all(moved, column)
        follow(engine, *moved)
    return [
        tidied(engine, ticket) if ticket.run_id and column is Column.DONE else ticket for ticket in tickets
    ]


def start_ticket(engine: Engine, id: TicketId, only_if_in_progress: bool = False) -> Ticket:
    """See the ticket through to Dev Complete, from wherever it stands."""
    with engine.board.lock:
        ticket = engine.store.tickets.get(id)
        is_finished = ticket.column is Column.DEV_COMPLETE and ticket.proof is not Proof.STALE
        if is_finished or (only_if_in_progress and not ticket.activity):
            return ticket
        refuse_if_spent(ticket)
        if ticket.column is Column.DONE:
            raise FelixError(
                f"Ticket {id} is {'cancelled' if ticket.cancelled else 'done'}. Move it to todo first."
            )
        if ticket.activity is None or (ticket.activity is Activity.PAUSED and not only_if_in_progress):
            return end_pause(engine, id)
        follow(engine, ticket)
        return ticket


def pause_ticket(engine: Engine, id: TicketId) -> Ticket:
    """The card stays in its column and keeps its place in the queue, and gives up its slot."""
    with engine.board.lock:
        with engine.board.editing(id) as ticket:
            if not ticket.activity:
                raise FelixError(f"Ticket {id} is in {ticket.column.label}, so there is nothing to pause.")
            ticket.activity, ticket.paused_until, ticket.pause_reason = Activity.PAUSED, None, None
            ticket.waits_for = []
        engine.scheduler.stop(id)
    return ticket


def cancel_ticket(engine: Engine, id: TicketId) -> Ticket:
    """A cancelled card rests in Done, from where it can be moved back."""
    with cancelling(engine, [id]) as (ticket,):
        ticket.cancelled = not ticket.is_merged
    return engine.store.tickets.get(id)


@contextmanager
def cancelling(engine: Engine, ids: list[int]) -> Iterator[list[Ticket]]:
    """Those that are not in Done are cancelled. All may be edited further within this."""
    with engine.board.lock:
        with engine.board.editing_all(ids) as tickets:
            unfinished = [ticket for ticket in tickets if ticket.column is not Column.DONE]
            engine.board.place_all(unfinished, Column.DONE)
            for ticket in unfinished:
                ticket.cancelled = not ticket.is_merged
            yield tickets
        follow(engine, *tickets)
    tickets[:] = [tidied(engine, ticket) if ticket.run_id else ticket for ticket in tickets]


def resume_ticket(engine: Engine, id: TicketId, reply: Reply = "", kind: Kind | None = None) -> Ticket:
    """A reply to a finished ticket begins a revision. Resuming one that waits for others starts it anyway."""
    from felix.pipeline.redirect import take_reply

    with engine.board.lock:
        ticket = engine.store.tickets.get(id)
        if not reply and not kind and ticket.activity is Activity.PAUSED and not ticket.taken_by:
            return end_pause(engine, id)
    if reply and not kind and ticket.proof not in (None, Proof.STALE) and not ticket.activity:
        return revise_ticket(engine, id, reply)
    with at_rest(engine, id), editing_run(engine, id) as (ticket, progress):
        if kind and kind is not ticket.kind:
            ticket.kind, ticket.revision = kind, ticket.revision + 1
        if reply:
            take_reply(
                progress,
                engine.redact(reply),
                about=ticket.blocked_reason or ("the " + progress.stage) * (progress.stage in progress.gates),
            )
            engine.journal.add(ticket, EventKind.REPLY, reply, by=engine.signature())
        if ticket.activity is Activity.WAITING and not reply and not kind:
            if not ticket.branch and ticket.waits_for:
                raise FelixError(f"{ticket.pause_reason} To start now, take that dependency away.")
            progress.may_collide, ticket.skips_limit = bool(ticket.branch), True
        engine.board.enqueue(ticket)
    return ticket


def guide_ticket(engine: Engine, id: TicketId, text: Reply) -> Ticket:
    """The agent gets it as soon as no command is running. Work that has passed implement goes back there."""
    with engine.board.editing(id) as ticket:
        if not text:
            raise FelixError("The guidance is empty.")
        if not ticket.activity:
            raise FelixError(f"Ticket {id} is not running. Resume it with a reply, or ask for a revision.")
        if ticket.stage == "publish":
            raise FelixError(f"Ticket {id} is being published. Ask for a revision when that is done.")
        ticket.guidance = [*ticket.guidance, engine.redact(text)]
        engine.guided.add(id)
        engine.journal.add(ticket, EventKind.REPLY, text, guidance=True, by=engine.signature())
    return redraft_if_gated(engine, id)


def publish_draft(engine: Engine, id: TicketId) -> Ticket:
    from felix.pipeline.progress import Step
    from felix.pipeline.redirect import ask_for_draft

    with at_rest(engine, id):
        reason = engine.store.tickets.get(id).blocked_reason
        with editing_run(engine, id) as (ticket, progress):
            if not reason or not progress.context or not progress.step.is_after(Step.PLAN):
                raise FelixError(
                    "Only a blocked ticket on which the agent has worked can be published as a draft."
                )
            if progress.step is Step.RACE:
                raise FelixError("The work is with the race's entrants. Pick one of them first.")
            if progress.revision:
                raise FelixError(
                    "A revision is pushed only once it has passed. Finish this revision, or drop it."
                )
            ask_for_draft(progress, reason)
            engine.board.enqueue(ticket)
    return ticket


def restart_ticket(engine: Engine, id: TicketId, base: str | None = None) -> Ticket:
    """A new run from the base branch. The old run's work stays under a ref, and its branch is left alone."""
    from felix.engine.cloning import require_branch
    from felix.engine.tidy import put_away_worktree

    if base:
        require_branch(engine, engine.store.projects.get(engine.store.tickets.get(id).project), base)
    with at_rest(engine, id):
        put_away_worktree(engine, id)
        with engine.board.editing(id) as ticket:
            _warn_those_merged_into(engine, ticket)
            left_open = ticket.review and ticket.review.state is PullState.OPEN and ticket.pr_url
            ticket.run_id = ticket.stage = ticket.branch = ticket.pr_url = ticket.proof = ticket.review = None
            ticket.queued_at = ticket.queued_at and time.time()
            ticket.cycle, ticket.touches, ticket.revising, ticket.base = 0, [], False, base or ticket.base
            engine.board.enqueue(ticket)
            if left_open:
                ticket.notice = (
                    f"The earlier pull request stays open with its comments, until you close it: {left_open}"
                )
                engine.journal.add(ticket, EventKind.NOTE, ticket.notice)
        follow(engine, ticket)
    return ticket


def _warn_those_merged_into(engine: Engine, abandoned: Ticket) -> None:
    for each in [] if abandoned.is_merged else engine.store.tickets.linked():
        if each.review and each.is_merged and each.review.base == abandoned.branch:
            with engine.board.editing(each.id, "felix") as stranded:
                stranded.notice = (
                    f"Its work is only on {abandoned.branch}, since #{abandoned.id} was started over. "
                    "Start this one over too."
                )


def _require_legal(ticket: Ticket, column: Column, *, named: bool = False) -> None:
    if refusal := why_not_move(ticket.column, column):
        raise FelixError(f"#{ticket.id}: {refusal}" if named else refusal)
    if column is Column.IN_PROGRESS:
        refuse_if_spent(ticket)


def _position(engine: Engine, column: Column, before: int | None) -> float | None:
    if before is None:
        return None
    # The neighbour may have moved since the browser drew it.
    if before and (neighbour := engine.store.tickets.get(before)).column is column:
        return engine.board.position_before(neighbour)
    return engine.store.tickets.last_position(column)


def end_pause(engine: Engine, ticket_id: int) -> Ticket:
    with engine.board.editing(ticket_id) as ticket:
        engine.board.enqueue(ticket)
    follow(engine, ticket)
    return ticket
