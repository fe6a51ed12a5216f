"""Gates, goals, dependencies and chains."""

import functools
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from felix.domain.columns import Column, Kind
from felix.domain.deeds import Deed
from felix.domain.dependencies import refuse_cycles, why_unsound
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.models import ModelName
from felix.domain.projects import ProjectName
from felix.domain.proposals import checked, only_these
from felix.domain.reports import Proposed
from felix.domain.tickets import Activity, Criteria, Description, Purpose, Ticket, TicketId
from felix.engine.acting import caller
from felix.engine.engine import Engine
from felix.engine.steering import at_rest, editing_run, follow, tidied

TicketIds = Annotated[list[TicketId], Field(max_length=200)]
LONGEST_GOAL_TITLE = 120


class EditedProposal(Proposed):
    model_config = ConfigDict(extra="forbid")


def add_goal(
    engine: Engine,
    goal: Description,
    project: str | None = None,
    autopilot: bool | None = None,
    model: ModelName | None = None,
) -> Ticket:
    """Queue a ticket whose agent proposes others. On auto-pilot, they are accepted and started too."""
    if not (text := engine.redact(goal.strip())):
        raise FelixError("The goal is empty. Say what you want to have.")
    line = " ".join("".join(filter(str.isprintable, text.partition("\n")[0])).split()) or "A goal"
    title = line if len(line) <= LONGEST_GOAL_TITLE else f"{line[: LONGEST_GOAL_TITLE - 1]}…"
    return _start(
        engine,
        project,
        title=title,
        description="" if text == title and not text.startswith("/") else text,
        purpose=Purpose.DECOMPOSE,
        autopilot=autopilot,
        model=model,
    )


def suggest_tickets(
    engine: Engine, project: str | None = None, focus: Description = "", model: ModelName | None = None
) -> Ticket:
    """Queue a ticket whose agent proposes improvements. A person always chooses among them."""
    return _start(
        engine,
        project,
        title="Suggest improvements",
        description=engine.redact(focus),
        purpose=Purpose.SUGGEST,
        model=model,
    )


def approve_ticket(
    engine: Engine,
    id: TicketId,
    text: Description | None = None,
    criteria: Criteria | None = None,
    tickets: list[EditedProposal] | None = None,
    only: list[int] | None = None,
    version: int | None = None,
    start: bool = False,
) -> Ticket:
    """Approve a spec, a plan or proposed tickets, with any edits. `version` is the one that was read.

    `only` picks proposed tickets by their places, and `start` puts the accepted ones In Progress.
    """
    from felix.engine.adding import accept_proposals
    from felix.intake.checklists import listed
    from felix.pipeline.gates import CRITERIA_HEADING

    added: list[Ticket] = []
    with at_rest(engine, id), editing_run(engine, id) as (ticket, progress):
        gate = progress.gates.get(progress.stage)
        if progress.stage == "race":
            raise FelixError(f"Ticket {id} holds a race. Pick its winner: felix ticket race {id}")
        if ticket.activity is not Activity.APPROVAL or gate is None:
            raise FelixError(f"Ticket {id} is not waiting for approval.")
        if version not in (None, len(gate.versions)):
            raise FelixError("There is a newer version than the one that you read.")
        latest = gate.versions[-1]
        if text and progress.stage == "spec" and CRITERIA_HEADING in text:
            # The whole document was edited, as `show` prints it.
            text, _, section = text.rpartition(CRITERIA_HEADING)
            criteria = criteria or checked("The spec", title="Spec", criteria=listed(section)).criteria
        allowed = {"spec": {"text", "criteria"}, "plan": {"text"}}.get(progress.stage, {"tickets"})
        edits: dict[str, Any] = {
            "text": text,
            "criteria": criteria,
            "tickets": tickets and [each.model_dump() for each in tickets],
        }
        edits = {name: value for name, value in edits.items() if value is not None}
        if extra := edits.keys() - allowed:
            raise FelixError(f"Ticket {id} waits at {progress.stage}, which has no {min(extra)} to edit.")
        if (text is not None and not text.strip()) or criteria == []:
            raise FelixError(
                f"The {progress.stage} needs its text{' and a criterion' * (progress.stage == 'spec')}."
            )
        edited = latest.model_validate(latest.model_dump() | engine.redact.within(edits))
        if only is not None:
            edited.tickets = only_these(edited.tickets, only)
        if edited != latest:
            gate.versions.append(edited.model_copy(update={"by": "user", "feedback": None}))
        gate.approved_by = "user"
        deed = f"{'edited and ' * (edited != latest)}approved"
        what = progress.stage if ticket.purpose is Purpose.BUILD else "proposed tickets"
        engine.store.deeds.add(caller().name, [(id, Deed(f"{deed} the {what}"))])
        if ticket.purpose is Purpose.BUILD:
            engine.journal.add(ticket, EventKind.NOTE, f"The {what} was {deed} by {engine.signature()}.")
            engine.board.enqueue(ticket)
        else:
            added = accept_proposals(engine, ticket, edited.tickets, start=start)
    for each in added:
        follow(engine, each)
    return tidied(engine, ticket)


def set_dependencies(engine: Engine, id: TicketId, after: TicketIds, start_over: bool = False) -> Ticket:
    """A ticket that has begun is built on its predecessors, so changing them takes `start_over`."""
    from felix.engine.commands.moves import restart_ticket

    with engine.board.editing(id) as ticket:
        has_begun = _has_begun(ticket) and set(after) != set(ticket.after)
        if has_begun and (not start_over or ticket.activity is Activity.RUNNING):
            raise FelixError(
                f"Ticket {id} has begun, so it must be stopped and start over to build on something else."
            )
        ticket.after = list(dict.fromkeys(after))
        require_sound(engine, [ticket])
    if has_begun:
        restart_ticket(engine, id)
    follow(engine, engine.store.tickets.get(id))
    return engine.store.tickets.get(id)


def set_chain(engine: Engine, name: ProjectName, tickets: TicketIds) -> list[Ticket]:
    """Make, reorder or (with no tickets) dissolve a chain. Each ticket follows the one before it."""
    if len(set(tickets)) != len(tickets):
        raise FelixError("A ticket can be in a chain only once.")
    with engine.board.changing():
        wanted = {each.id: (None, None) for each in engine.store.tickets.linked() if each.chain == name}
        links: dict[int, tuple[str | None, int | None]] = {
            **wanted,
            **{each: (name, before) for before, each in zip([None, *tickets], tickets, strict=False)},
        }
        changed = []
        for ticket_id, (chain, follows) in links.items():
            with engine.board.editing(ticket_id) as ticket:
                if ticket.chain not in (None, name):
                    raise FelixError(f"Ticket {ticket_id} is in the chain {ticket.chain!r} already.")
                if _has_begun(ticket) and follows != ticket.follows:
                    if chain is not None:
                        raise FelixError(
                            f"Ticket {ticket_id} has begun, so what comes before it cannot change."
                        )
                    # It is built on that ticket, in a chain or not.
                    ticket.after = ticket.predecessors
                ticket.chain, ticket.follows = chain, follows
            changed.append(ticket)
        require_sound(engine, changed)
    engine.scheduler.reconsider()
    return [engine.store.tickets.get(each) for each in tickets]


def start_tickets(engine: Engine, ids: TicketIds) -> list[Ticket]:
    """Put those that are in Backlog or To Do In Progress, together. Each starts when its turn comes."""
    with engine.board.changing():
        for ticket_id in ids:
            with engine.board.editing(ticket_id) as ticket:
                if ticket.column in (Column.BACKLOG, Column.TODO) and not ticket.is_merged:
                    engine.board.enqueue(ticket)
    for ticket_id in ids:
        follow(engine, engine.store.tickets.get(ticket_id))
    return [engine.store.tickets.get(each) for each in ids]


def require_sound(engine: Engine, changed: list[Ticket]) -> None:
    for ticket in changed:
        for other in map(engine.store.tickets.get, ticket.predecessors):
            if other.shelf == "deleted":
                raise FelixError(f"#{other.id} is deleted, so nothing can wait for it.")
            if other.project != ticket.project:
                raise FelixError(
                    f"#{other.id} belongs to {other.project}, and a ticket builds only on its own project's."
                )
            other.refuse_if_felixs_own()
            if Purpose.BUILD is not other.purpose or Purpose.BUILD is not ticket.purpose:
                raise FelixError(
                    "A goal makes no change, so it has no place among dependencies. Use its tickets."
                )
    graph = {each.id: each.predecessors for each in (*engine.store.tickets.linked(), *changed)}
    refuse_cycles(graph, lambda ticket_id: f"#{ticket_id}")
    lookup = functools.cache(engine.store.tickets.get)
    for ticket in changed:
        if reason := why_unsound(ticket, lookup, engine.store.projects.get(ticket.project).branch):
            raise FelixError(reason)


def _has_begun(ticket: Ticket) -> bool:
    return ticket.branch is not None or ticket.activity is Activity.RUNNING


def _start(engine: Engine, project: str | None, **fields: Any) -> Ticket:
    with engine.board.lock:
        name = engine.store.projects.get(project).name
        ticket = Ticket(id=engine.store.tickets.next_id(), project=name, kind=Kind.CHORE, **fields)
        engine.board.add([ticket], Column.IN_PROGRESS)
        follow(engine, ticket)
    return ticket
