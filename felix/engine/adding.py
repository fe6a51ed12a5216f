"""Add many tickets at once: all of them, or none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from felix.domain.columns import Column
from felix.domain.events import EventKind
from felix.domain.proposals import NewTicket, checked_proposals
from felix.domain.reports import Proposed
from felix.domain.text import count, some
from felix.domain.tickets import Ticket

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def spelled(engine: Engine, labels: list[str]) -> list[str]:
    """A label that the board has already keeps its spelling."""
    known = {label.casefold(): label for label in engine.store.tickets.labels()} if labels else {}
    return list(dict.fromkeys(known.setdefault(label.casefold(), engine.redact(label)) for label in labels))


def as_tickets(engine: Engine, new: Sequence[NewTicket], **shared: Any) -> list[Ticket]:
    """With the ids that they will get, so the caller must hold the board's lock until it adds them."""
    first = engine.store.tickets.next_id()
    tickets = []
    spellings = {
        each.casefold(): each for each in spelled(engine, [label for each in new for label in each.labels])
    }
    for place, each in enumerate(new):
        cited = f"\n\nFiles: {', '.join(f'`{path}`' for path in each.files)}" if each.files else ""
        text = {
            "title": each.title,
            "description": f"{each.description}{cited}".strip(),
            "criteria": each.criteria,
        }
        after = [first + other - 1 for other in dict.fromkeys(each.after)]
        tickets.append(
            Ticket(
                id=first + place,
                kind=each.kind,
                labels=list(
                    dict.fromkeys(spellings[engine.redact(label).casefold()] for label in each.labels)
                ),
                priority=each.priority,
                source=each.source,
                after=after,
                **engine.redact.within(text),
                **shared,
            )
        )
    return tickets


def accept_proposals(
    engine: Engine, goal: Ticket, proposed: Sequence[Proposed], *, start: bool
) -> list[Ticket]:
    """For a goal that is being edited. Its tickets take over its models and its auto-pilot."""
    inherited = goal.model_dump(include={"project", "base", "autopilot", "model", "stage_models"})
    tickets = as_tickets(engine, checked_proposals(proposed), parent=goal.id, **inherited)
    engine.board.add(tickets, Column.IN_PROGRESS if start else Column.BACKLOG)
    engine.board.place(goal, Column.DONE)
    names = some([f"#{ticket.id}" for ticket in tickets], 20)
    goal.stage = None
    goal.notice = (
        f"It became {count(len(tickets), 'ticket')}: {names}." if tickets else "No ticket was added."
    )
    engine.journal.add(goal, EventKind.ACCEPTED, goal.notice)
    return tickets
