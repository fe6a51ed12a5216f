"""Write a run's record on a runner, and add such records to a board's history."""

import json
import time
import zlib
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.events import EventFilter
from felix.domain.limits import LARGEST_RECORD_BYTES
from felix.domain.projects import Project
from felix.domain.review import PullState, Review
from felix.domain.run_records import CiRecord, PastEvent
from felix.domain.runs import Run, RunStatus
from felix.domain.tickets import Ticket
from felix.proof.evidence import Evidence
from felix.store.events import END

if TYPE_CHECKING:
    from felix.engine.engine import Engine

STATUSES = {Column.DEV_COMPLETE: RunStatus.PUBLISHED, Column.BLOCKED: RunStatus.BLOCKED}


def write_record(engine: Engine, ticket: Ticket) -> CiRecord:
    slug = engine.store.projects.get(ticket.project).github
    if not (ticket.issue and slug and ticket.run_id):
        raise FelixError(f"Ticket {ticket.id} has no run that began from a GitHub issue.")
    engine.journal.flush()
    run = engine.store.runs.get(ticket.run_id)
    return CiRecord.model_validate(
        {
            "format": "felix-run",
            "version": 1,
            "github": slug,
            "issue": ticket.issue,
            "started_at": run.started_at,
            "ended_at": run.ended_at or time.time(),
            "ticket": ticket.model_dump(),
            "pushed": ticket.review and ticket.review.model_dump(),
            "handoff": run.progress.get("context", {}),
            "evidence": run.progress.get("evidence"),
            "events": _events(engine, ticket),
        }
    )


def read_record(engine: Engine, compressed: bytes) -> CiRecord:
    try:
        text = zlib.decompressobj().decompress(compressed, LARGEST_RECORD_BYTES + 1)
        if len(text) > LARGEST_RECORD_BYTES:
            raise FelixError(f"The record has more than {LARGEST_RECORD_BYTES:,} bytes, which is the limit.")
        data = json.loads(text)
    except (zlib.error, ValueError, RecursionError) as error:
        raise FelixError(f"It is not a run record, or is cut short: {error}.") from error
    match data:
        case {"format": "felix-run", "version": int(version)} if version > 1:
            raise FelixError("The record was written by a newer Felix. Upgrade this one.")
        case {"format": "felix-run"}:
            pass
        case _:
            raise FelixError("It is JSON, but not a run record. `felix ticket run --issue N` writes one.")
    try:
        record = CiRecord.model_validate(engine.redact.within(data))
        record.evidence = record.evidence and Evidence.model_validate(record.evidence).model_dump(mode="json")
    except ValidationError as error:
        first = error.errors()[0]
        raise FelixError(
            f"The record is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}."
        ) from None
    return record


def add_record(engine: Engine, project: Project, record: CiRecord) -> tuple[Ticket, int]:
    """The ticket, and how many events were new. Jobs' records may come in any order, and more than once."""
    store, source = engine.store, f"ci:{record.issue}:{record.started_at}"
    engine.journal.flush()
    with engine.board.changing():
        if (ticket_id := store.tickets.by_source(project.name).get(source)) is None:
            ticket_id, run_id = store.tickets.next_id(), store.runs.next_id()
            store.runs.save(Run(id=run_id, ticket_id=ticket_id, started_at=record.started_at))
            own = {"project": project.name, "source": source, "created_at": record.started_at}
            store.tickets.add(
                [Ticket(id=ticket_id, run_id=run_id, title=record.ticket.title, shelf="ci", **own)]
            )
        with engine.board.editing(ticket_id, "felix") as ticket:
            run = store.runs.of(ticket)
            if record.ended_at > (run.ended_at or 0):
                _take_state(ticket, run, record)
                store.runs.save(run)
        added = _merge_events(engine, ticket, record.events)
    engine.watcher.wake()
    return ticket, added


def _take_state(ticket: Ticket, run: Run, record: CiRecord) -> None:
    was_merged, column = ticket.is_merged, ticket.column
    for name, value in record.ticket:
        setattr(ticket, name, value)
    run.ended_at, run.cost_usd, run.unpriced_tokens = record.ended_at, ticket.cost_usd, ticket.unpriced_tokens
    brief = {"title": ticket.title, "description": "", "goals": ticket.goals, "kind": ticket.kind}
    run.progress = {"brief": brief, "context": record.handoff, "evidence": record.evidence}
    if was_merged:
        ticket.column = column
        return
    run.status = STATUSES.get(ticket.column, RunStatus.STOPPED)
    ticket.column = ticket.column if ticket.column in STATUSES else Column.TODO
    if record.pushed and ticket.pr_url and ticket.branch:
        ticket.review = Review(state=PullState.OPEN, head=record.pushed.proven, **record.pushed.model_dump())


def _merge_events(engine: Engine, ticket: Ticket, events: list[PastEvent]) -> int:
    """History reads a run's events in the order of their ids, so all are stored again, by time."""
    known = [PastEvent.model_validate(row) for row in _events(engine, ticket)]
    seen = {(each.at, each.kind, each.text) for each in known}
    new = [each for each in events if (each.at, each.kind, each.text) not in seen]
    for each in new:
        each.data = each.data | {"imported": True}
    if new:
        assert ticket.run_id is not None
        ordered = sorted([*known, *new], key=lambda each: each.at)
        engine.store.events.replace(ticket.id, ticket.run_id, [each.model_dump() for each in ordered])
    return len(new)


def _events(engine: Engine, ticket: Ticket) -> list[dict[str, Any]]:
    return engine.store.events.after(ticket.id, 0, END, EventFilter(run_id=ticket.run_id))
