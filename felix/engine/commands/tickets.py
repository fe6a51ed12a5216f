from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from felix.domain.columns import Column, Kind, Priority
from felix.domain.errors import FelixError
from felix.domain.models import Entrants, ModelName, StageModels
from felix.domain.people import FELIX
from felix.domain.stops import way_on
from felix.domain.tickets import (
    Activity,
    Criteria,
    Description,
    Need,
    Proof,
    Purpose,
    Shelf,
    Ticket,
    TicketId,
    Title,
)
from felix.engine.acting import caller
from felix.engine.adding import spelled
from felix.engine.commands.organising import Labels, SearchText
from felix.engine.commands.planning import TicketIds, require_sound
from felix.engine.engine import Engine
from felix.engine.steering import redraft_if_gated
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
    after: TicketIds | None = None,
    spec: bool | None = None,
    plan: bool | None = None,
    autopilot: bool | None = None,
    model: ModelName | None = None,
    stage_models: StageModels | None = None,
    race: Entrants | None = None,
    takes_cheapest: bool = False,
    labels: Labels | None = None,
    priority: Priority = Priority.NORMAL,
) -> Ticket:
    """Write a ticket. `base` is the branch that it starts from and merges into, if not the project's."""
    if base:
        from felix.engine.cloning import require_branch

        require_branch(engine, engine.store.projects.get(project), base)
    text = engine.redact.within({"title": title, "description": description, "criteria": criteria or []})
    with engine.board.lock:
        name = engine.store.projects.get(project).name
        ticket = Ticket(id=engine.store.tickets.next_id(), project=name, kind=kind, base=base or None, **text)
        ticket.spec, ticket.plan, ticket.autopilot, ticket.model = spec, plan, autopilot, model
        ticket.after = list(dict.fromkeys(after or []))
        ticket.stage_models = dict((stage_models or {}).items())
        ticket.labels, ticket.priority = spelled(engine, labels or []), priority
        ticket.race, ticket.takes_cheapest = race or [], takes_cheapest
        if ticket.after:
            require_sound(engine, [ticket])
        engine.board.add([ticket], Column(column))
    return ticket


class Choices(BaseModel):
    """How a ticket is run. Null leaves a choice to the project or the board."""

    model_config = ConfigDict(extra="forbid")

    spec: bool | None = None
    plan: bool | None = None
    autopilot: bool | None = None
    model: ModelName | None = None
    stage_models: StageModels = {}
    race: Entrants = []
    takes_cheapest: bool = False


def choose_for_ticket(engine: Engine, id: TicketId, changes: Choices) -> Ticket:
    """Only what is given changes. A running ticket follows from its next turn or gate."""
    with engine.board.editing(id) as ticket:
        if changes.race and changes.race != ticket.race and (ticket.cycle or ticket.review):
            raise FelixError(f"Ticket {id} is past the point where a race begins. Start it over for one.")
        if changes.race and ticket.purpose is not Purpose.BUILD:
            raise FelixError(f"Ticket {id} changes no code, so there is nothing to race.")
        for name, value in changes.model_dump(exclude_unset=True).items():
            setattr(ticket, name, value)
    return redraft_if_gated(engine, id)


def edit_ticket(
    engine: Engine,
    id: TicketId,
    title: Title | None = None,
    description: Description | None = None,
    criteria: Criteria | None = None,
    kind: Kind | None = None,
    revision: int | None = None,
) -> Ticket:
    """`revision` is the one that you started from. Replacing another person's edit needs it."""
    text = engine.redact.within({"title": title, "description": description, "criteria": criteria})
    with engine.board.editing(id) as ticket:
        changes = {
            name: value
            for name, value in {**text, "kind": kind}.items()
            if value not in (None, getattr(ticket, name))
        }
        if changes:
            ticket.refuse_if_running()
        if changes and revision not in (None, ticket.revision):
            raise FelixError(
                f"Ticket {id} was edited elsewhere meanwhile. Read that edit before you replace it."
            )
        for name, editor in engine.store.deeds.last_editors(id).items() if revision is None else ():
            if name in changes and editor not in (caller().name, FELIX.name):
                raise FelixError(
                    f"{editor} last changed the {name} of ticket {id}. Read it, and to replace it, say that "
                    f"you start from revision {ticket.revision}: `--revision {ticket.revision}`."
                )
        promised = ticket.goals, ticket.kind
        for name, value in changes.items():
            setattr(ticket, name, value)
        if ticket.proof and promised != (ticket.goals, ticket.kind):
            ticket.proof = Proof.STALE
        ticket.revision += bool(changes)
    return redraft_if_gated(engine, id) if changes else ticket


def list_tickets(
    engine: Engine,
    project: str | None = None,
    column: Column | None = None,
    active: bool = False,
    label: str | None = None,
    priority: Priority | None = None,
    search: SearchText = "",
    needs: Need | None = None,
    shelf: Shelf | None = None,
    brief: bool = False,
) -> list[Row]:
    """In the board's order. Archived and deleted tickets are listed only by their `shelf`.

    With `brief`, each has only what its card shows.
    """
    project = project and engine.store.projects.get(project).name
    return engine.store.tickets.rows(
        project=project,
        column=column,
        priority=priority,
        needs=needs,
        shelf=shelf,
        active=active,
        brief=brief,
        label=label,
        search=search,
    )


def show_ticket(engine: Engine, id: TicketId) -> dict[str, Any]:
    """The ticket, with what its run has found."""
    with engine.board.lock:
        ticket = engine.store.tickets.get(id)
        progress = engine.store.runs.get(ticket.run_id).progress if ticket.run_id else {}
    brief, revision = progress.get("brief") or {}, progress.get("revision") or {}
    gate = progress.get("gates", {}).get(ticket.stage)
    is_current = (brief.get("goals"), brief.get("kind")) == (ticket.goals, ticket.kind)
    return ticket.model_dump() | {
        "way_on": ticket.blocked_kind and way_on(ticket.blocked_kind, revising=ticket.revising),
        "evidence": (progress.get("evidence") or revision.get("before", {}).get("evidence"))
        if is_current
        else None,
        "gate": _gate(gate) if gate and ticket.activity is Activity.APPROVAL else None,
        "has_race": bool(progress.get("race")),
        "unmergeable": ticket.review and ticket.review.why_unmergeable,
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


def _gate(stored: dict[str, Any]) -> list[dict[str, Any]]:
    """Every version, oldest first, each with its changes from the one before."""
    from felix.pipeline.gates import Gate

    versions = Gate.model_validate(stored).versions
    return [
        each.model_dump() | {"document": each.document, "changes": earlier and each.changes_since(earlier)}
        for earlier, each in zip([None, *versions], versions, strict=False)
    ]
