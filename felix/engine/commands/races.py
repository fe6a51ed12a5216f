"""See a race's entrants side by side, and pick one."""

from typing import Any

from felix.domain.errors import FelixError
from felix.domain.models import Choice
from felix.domain.text import some
from felix.domain.tickets import Ticket, TicketId
from felix.engine.engine import Engine
from felix.engine.steering import at_rest, editing_run, progress_of

LONGEST_DIFF = 200_000


def show_race(engine: Engine, id: TicketId) -> dict[str, Any]:
    """Each entrant's standing, evidence, review, time, cost and diff. The diff omits the shared tests."""
    ticket = engine.store.tickets.get(id)
    if not (race := progress_of(engine, ticket).race):
        why = (
            "Its race begins once its tests are red."
            if ticket.race
            else "Give it two or three models to race."
        )
        raise FelixError(f"Ticket {id} has no race now. {why}")
    entrants = [_shown(engine, engine.store.tickets.get(each), race.start) for each in race.entrants]
    return {"id": id, "outcome": race.outcome, "winner": race.pick, "entrants": entrants}


def pick_winner(engine: Engine, id: TicketId, entrant: TicketId | str) -> Ticket:
    """By its id or its model. The others stop. One that did not pass goes on implementing, alone."""
    from felix.pipeline.progress import Step

    with at_rest(engine, id), editing_run(engine, id) as (ticket, progress):
        race = progress.race
        if progress.step is not Step.RACE or not race or race.pick is not None:
            raise FelixError(f"Ticket {id} has no race that is waiting for a pick.")
        named = dict(zip(race.entrants, race.models, strict=True))
        given = str(entrant).removeprefix("#")
        exact = [each for each, model in named.items() if given in (str(each), model)]
        found = exact or [each for each, model in named.items() if given == Choice.of(model).runtime]
        if len(found) != 1:
            options = some([f"{each} ({model})" for each, model in named.items()])
            raise FelixError(f"Pick one of its entrants by id: {options}.")
        chosen = engine.store.tickets.get(found[0])
        if chosen.activity or not chosen.cycle:
            raise FelixError(f"{named[chosen.id]} has not finished. Pick it once it has passed or blocked.")
        if race.revision != ticket.revision:
            raise FelixError(f"Ticket {id} was edited since its race. Resume it for a new one.")
        race.pick = chosen.id
        engine.board.enqueue(ticket)
    return ticket


def _shown(engine: Engine, entrant: Ticket, start: str) -> dict[str, Any]:
    from felix.engine.cloning import clone_of

    progress = progress_of(engine, entrant)
    clone = clone_of(engine, engine.store.projects.get(entrant.project))
    assert entrant.entry and progress.work
    diff = engine.redact(clone.diff(start, progress.work.tree))
    return {
        **entrant.model_dump(include={"id", "stage", "cycle", "cost_usd", "unpriced_tokens"}),
        **progress.model_dump(include={"evidence", "findings", "seconds"}),
        "model": entrant.entry.model,
        "standing": entrant.standing,
        "reason": entrant.blocked_reason or entrant.pause_reason,
        "changes": clone.changes(start, progress.work.tree),
        "diff": diff[:LONGEST_DIFF],
        "is_diff_cut": len(diff) > LONGEST_DIFF,
    }
