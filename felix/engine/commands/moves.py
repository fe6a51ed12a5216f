"""Moving cards, and the ways on from Blocked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from felix.domain.columns import Column, Kind, why_not_move
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.tickets import Activity, Proof, Reply, Ticket, TicketId
from felix.engine.engine import Engine

if TYPE_CHECKING:
    from felix.pipeline.progress import Progress


def move_ticket(engine: Engine, id: TicketId, column: Column, before: TicketId | None = None) -> Ticket:
    """Above the card `before`, or at the bottom if that is 0. Leaving In Progress stops the run."""
    with engine.board.lock:
        position = _position(engine, column, before)
        with engine.board.editing(id) as ticket:
            if refusal := why_not_move(ticket.column, column):
                raise FelixError(refusal)
            if position is not None or ticket.column is not column:
                engine.board.place(ticket, column, position)
        _follow(engine, ticket)
    return tidy_if_done(engine, id) if column is Column.DONE else ticket


def start_ticket(engine: Engine, id: TicketId, only_if_in_progress: bool = False) -> Ticket:
    """See the ticket through to Dev Complete, from wherever it stands."""
    with engine.board.lock:
        ticket = engine.store.tickets.get(id)
        is_finished = ticket.column is Column.DEV_COMPLETE and ticket.proof is not Proof.STALE
        if is_finished or (only_if_in_progress and ticket.column is not Column.IN_PROGRESS):
            return ticket
        if ticket.column is Column.DONE:
            raise FelixError(
                f"Ticket {id} is {'cancelled' if ticket.cancelled else 'done'}. Move it to todo first."
            )
        if ticket.activity is Activity.PAUSED and not only_if_in_progress:
            return end_pause(engine, id)
        return move_ticket(engine, id, Column.IN_PROGRESS)


def pause_ticket(engine: Engine, id: TicketId) -> Ticket:
    """The card stays In Progress and keeps its place in the queue, and gives up its slot."""
    with engine.board.lock:
        with engine.board.editing(id) as ticket:
            if ticket.column is not Column.IN_PROGRESS:
                raise FelixError(f"Ticket {id} is in {ticket.column.label}, so there is nothing to pause.")
            ticket.activity, ticket.paused_until, ticket.pause_reason = Activity.PAUSED, None, None
        engine.scheduler.stop(id)
    return ticket


def cancel_ticket(engine: Engine, id: TicketId) -> Ticket:
    """A cancelled card rests in Done, from where it can be moved back."""
    with engine.board.lock:
        with engine.board.editing(id) as ticket:
            engine.board.place(ticket, Column.DONE)
            ticket.cancelled = True
        _follow(engine, ticket)
    return tidy_if_done(engine, id)


def resume_ticket(engine: Engine, id: TicketId, reply: Reply = "", kind: Kind | None = None) -> Ticket:
    from felix.pipeline.redirect import take_reply

    with engine.board.lock:
        if not reply and not kind and engine.store.tickets.get(id).activity is Activity.PAUSED:
            return end_pause(engine, id)
    with _at_rest(engine, id), _requeued(engine, id) as (ticket, progress):
        if kind and kind is not ticket.kind:
            ticket.kind, ticket.revision = kind, ticket.revision + 1
        if reply:
            take_reply(progress, engine.redact(reply))
            engine.journal.add(ticket, EventKind.REPLY, reply)
    return ticket


def publish_draft(engine: Engine, id: TicketId) -> Ticket:
    from felix.pipeline.redirect import ask_for_draft

    with _at_rest(engine, id):
        reason = engine.store.tickets.get(id).blocked_reason
        with _requeued(engine, id) as (ticket, progress):
            if not reason or not progress.context:
                raise FelixError(
                    "Only a blocked ticket on which the agent has worked can be published as a draft."
                )
            ask_for_draft(progress, reason)
    return ticket


def restart_ticket(engine: Engine, id: TicketId) -> Ticket:
    """A new run from the base branch. The old run's work stays under a ref, and its branch is left alone."""
    from felix.engine.tidy import put_away_worktree

    with _at_rest(engine, id):
        put_away_worktree(engine, id)
        with engine.board.editing(id) as ticket:
            ticket.run_id = ticket.stage = ticket.branch = ticket.pr_url = ticket.proof = None
            ticket.cycle = 0
            engine.board.enqueue(ticket)
        _follow(engine, ticket)
    return ticket


def tidy_if_done(engine: Engine, ticket_id: int) -> Ticket:
    ticket = engine.store.tickets.get(ticket_id)
    if ticket.run_id is not None and ticket.column is Column.DONE:
        from felix.engine.tidy import put_away_worktree

        with engine.scheduler.holding(ticket_id):
            if engine.store.tickets.get(ticket_id).column is Column.DONE:
                put_away_worktree(engine, ticket_id)
    return engine.store.tickets.get(ticket_id)


def _position(engine: Engine, column: Column, before: int | None) -> float | None:
    if before is None:
        return None
    # The neighbour may have moved since the browser drew it.
    if before and engine.store.tickets.get(before).column is column:
        return engine.board.position_before(before)
    return engine.store.tickets.last_position(column)


def _follow(engine: Engine, ticket: Ticket) -> None:
    if ticket.column is Column.IN_PROGRESS:
        engine.scheduler.offer(ticket.id)
    else:
        engine.scheduler.stop(ticket.id)


def end_pause(engine: Engine, ticket_id: int) -> Ticket:
    with engine.board.editing(ticket_id) as ticket:
        engine.board.enqueue(ticket)
    _follow(engine, ticket)
    return ticket


@contextmanager
def _at_rest(engine: Engine, ticket_id: int) -> Iterator[None]:
    def refuse_if_running() -> None:
        if engine.store.tickets.get(ticket_id).activity is Activity.RUNNING:
            raise FelixError(f"Ticket {ticket_id} is running. Pause or stop it first.")

    with engine.scheduler.holding(ticket_id, while_waiting=refuse_if_running):
        yield


@contextmanager
def _requeued(engine: Engine, ticket_id: int) -> Iterator[tuple[Ticket, "Progress"]]:
    """Edit a ticket and its checkpoint in one transaction, and queue it."""
    from felix.pipeline.progress import Progress

    runs = engine.store.runs
    with engine.board.editing(ticket_id) as ticket:
        run = runs.of(ticket)
        ticket.run_id = run.id
        progress = Progress.model_validate(run.progress)
        yield ticket, progress
        run.progress = progress.model_dump(mode="json")
        runs.save(run)
        engine.board.enqueue(ticket)
    _follow(engine, ticket)
