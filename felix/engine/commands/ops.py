"""An ops run happens in the user's terminal. The board keeps a copy, as a ticket that no column shows."""

from typing import Annotated

from pydantic import BaseModel, Field

from felix.domain.columns import Column, Kind
from felix.domain.errors import FelixError
from felix.domain.events import EventFilter
from felix.domain.run_records import PastEvent
from felix.domain.runs import RunStatus
from felix.domain.tickets import MAX_TITLE, Purpose, Ticket
from felix.engine.engine import Engine

MACHINE = "(this machine)"


class OpsRun(BaseModel):
    id: str
    problem: str
    report: str
    stage: str | None
    verdict: str | None
    cost_usd: float
    started_at: float
    ended_at: float | None


def record_ops_run(
    engine: Engine, run: OpsRun, first: Annotated[int, Field(ge=0)], events: list[PastEvent]
) -> None:
    """`first` is the number of these events' first within the run, so that none is stored twice."""
    store, source = engine.store, f"ops:{run.id}"
    with engine.board.lock:
        if (ticket_id := store.tickets.by_source(MACHINE).get(source)) is None:
            ticket = Ticket(
                id=(ticket_id := store.tickets.next_id()),
                project=MACHINE,
                title=" ".join(run.problem.split())[:MAX_TITLE],
                kind=Kind.CHORE,
                purpose=Purpose.OPS,
                shelf="ops",
                column=Column.DONE,
                source=source,
                created_at=run.started_at,
            )
            store.tickets.add([ticket])
        with engine.board.editing(ticket_id, "felix") as ticket:
            stored = store.runs.of(ticket)
            stored.started_at, stored.ended_at, stored.cost_usd = run.started_at, run.ended_at, run.cost_usd
            stored.status = RunStatus.STOPPED if run.ended_at else RunStatus.RUNNING
            stored.progress = {"context": {"report.md": run.report}}
            store.runs.save(stored)
            ticket.run_id, ticket.cost_usd, ticket.description = stored.id, run.cost_usd, run.report
            ticket.stage, ticket.notice = run.stage, run.verdict
        engine.journal.flush()
        if first > (known := store.events.count(ticket_id, EventFilter())):
            raise FelixError(f"Only {known} of that run's events are stored, so the next must be that one.")
        for event in events[known - first :]:
            engine.journal.add_past(ticket, event.at, event.stage, event.kind, event.text, event.data)
        engine.journal.flush()
