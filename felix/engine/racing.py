"""A race's entrants: tickets that no column shows, each with a run, a worktree and a slot of its own."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from felix.domain.columns import Column
from felix.domain.runs import Run
from felix.domain.text import word_list
from felix.domain.tickets import Entry, Purpose, Ticket
from felix.engine.tidy import put_away_entrants
from felix.pipeline.progress import Progress

if TYPE_CHECKING:
    from felix.engine.engine import Engine

INHERITED = set(word_list("project title description criteria kind attachments priority base model"))


def enter(
    engine: Engine, parent: Ticket, models: Sequence[str], checkpoint_for: Callable[[Ticket], Progress]
) -> list[int]:
    """Only implement differs between them, so that all face the same reviewer."""
    assert parent.run_id is not None
    store, made = engine.store, []
    with engine.board.changing():
        for model in models:
            entrant = Ticket(
                id=store.tickets.next_id(),
                purpose=Purpose.ENTRY,
                shelf="race",
                parent=parent.id,
                entry=Entry(model=model, race_run=parent.run_id),
                stage_models=parent.stage_models | {"implement": model},
                run_id=store.runs.next_id(),
                **parent.model_dump(include=INHERITED),
            )
            progress = checkpoint_for(entrant).model_dump(mode="json")
            store.runs.save(
                Run(id=entrant.run_id, ticket_id=entrant.id, progress=engine.redact.within(progress))
            )
            engine.board.add([entrant], Column.TODO)
            made.append(entrant.id)
    return made


def field(engine: Engine, ids: Sequence[int], replies: Sequence[str], *, also_blocked: bool) -> None:
    """Queue those that were stopped. A reply goes to all, and sends even the finished back to work."""
    with engine.board.editing_all(ids, "felix") as entrants:
        for entrant in entrants:
            if replies:
                entrant.guidance = [*entrant.guidance, *replies]
                engine.guided.add(entrant.id)
            is_due = entrant.guidance or entrant.standing == "stopped"
            if not entrant.activity and (is_due or (also_blocked and entrant.column is Column.BLOCKED)):
                engine.board.enqueue(entrant)


def dismiss(engine: Engine, parent_id: int, current: Sequence[int], winner: int | None) -> None:
    put_away_entrants(engine, parent_id)
    with engine.board.editing_all(current, "felix") as entrants:
        for entrant in entrants:
            if entrant.entry and winner is not None:
                entrant.entry = entrant.entry.model_copy(update={"won": entrant.id == winner})
