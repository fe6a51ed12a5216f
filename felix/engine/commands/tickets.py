from typing import Any, Literal

from felix.domain.columns import Column, Kind
from felix.domain.errors import FelixError
from felix.domain.stops import way_on
from felix.domain.tickets import Activity, Criteria, Description, Proof, Ticket, TicketId, Title
from felix.engine.engine import Engine
from felix.store.database import Row


def add_ticket(
    engine: Engine,
    title: Title,
    project: str | None = None,
    description: Description = "",
    criteria: Criteria | None = None,
    kind: Kind = Kind.CHANGE,
    column: Literal["backlog", "todo"] = "backlog",
    base: str | None = None,
) -> Ticket:
    """`base` is the branch that it starts from and merges into, if not the project's."""
    if base:
        from felix.engine.cloning import require_branch

        require_branch(engine, engine.store.projects.get(project), base)
    text = engine.redact.within({"title": title, "description": description, "criteria": criteria or []})
    with engine.board.lock:
        name = engine.store.projects.get(project).name
        return engine.board.add(
            Ticket(id=0, project=name, kind=kind, column=Column(column), base=base or None, **text)
        )


def edit_ticket(
    engine: Engine,
    id: TicketId,
    title: Title | None = None,
    description: Description | None = None,
    criteria: Criteria | None = None,
    kind: Kind | None = None,
    revision: int | None = None,
) -> Ticket:
    """`revision` is the one that the editor started from, so that no other edit is overwritten unseen."""
    text = engine.redact.within({"title": title, "description": description, "criteria": criteria})
    with engine.board.editing(id) as ticket:
        changes = {
            name: value
            for name, value in {**text, "kind": kind}.items()
            if value not in (None, getattr(ticket, name))
        }
        if changes and ticket.activity is Activity.RUNNING:
            raise FelixError(f"Ticket {id} is running. Pause or stop it first; its work is kept.")
        if changes and revision not in (None, ticket.revision):
            raise FelixError(f"Ticket {id} was edited elsewhere meanwhile. Save again to replace that edit.")
        promised = ticket.goals, ticket.kind
        for name, value in changes.items():
            setattr(ticket, name, value)
        if ticket.proof and promised != (ticket.goals, ticket.kind):
            ticket.proof = Proof.STALE
        ticket.revision += bool(changes)
    return ticket


def list_tickets(engine: Engine, project: str | None = None, column: Column | None = None) -> list[Row]:
    return engine.store.tickets.rows(project and engine.store.projects.get(project).name, column)


def show_ticket(engine: Engine, id: TicketId) -> dict[str, Any]:
    """The ticket, with what its run has found."""
    with engine.board.lock:
        ticket = engine.store.tickets.get(id)
        progress = engine.store.runs.get(ticket.run_id).progress if ticket.run_id else {}
    brief, revision = progress.get("brief") or {}, progress.get("revision") or {}
    is_current = (brief.get("goals"), brief.get("kind")) == (ticket.goals, ticket.kind)
    return ticket.model_dump() | {
        "way_on": ticket.blocked_kind and way_on(ticket.blocked_kind, revising=ticket.revising),
        "evidence": (progress.get("evidence") or revision.get("before", {}).get("evidence"))
        if is_current
        else None,
        "doubts": ticket.doubts,
        "published": progress.get("published", []),
        "revision_under_way": revision.get("number"),
        "lessons": [
            {"id": int(key), "text": text} for key, text in progress.get("lessons_given", {}).items()
        ],
        "findings": progress.get("findings", []),
        "handoff": progress.get("context", {}),
    }


def show_run(engine: Engine, id: TicketId) -> dict[str, Any]:
    """Any run of a ticket, not only its latest, with its handoff files and evidence."""
    run = engine.store.runs.get(id)
    found = {"handoff": run.progress.get("context", {}), "evidence": run.progress.get("evidence")}
    return run.model_dump(exclude={"progress"}) | found
