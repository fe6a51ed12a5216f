"""Getting work in: imports and attachments."""

import base64
import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Base64Bytes, Field

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.limits import LARGEST_UPLOAD_BYTES
from felix.domain.text import count
from felix.domain.tickets import MOST_ATTACHMENTS, Ticket, TicketId
from felix.engine.engine import Engine
from felix.engine.steering import redraft_if_gated

if TYPE_CHECKING:
    from felix.intake.files import Batch


def import_file(
    engine: Engine, content: Base64Bytes, project: str | None = None, dry_run: bool = False
) -> dict[str, Any]:
    """CSV or JSON, in base64. What was imported before is left out."""
    from felix.intake.files import read_tickets

    return _import(engine, engine.store.projects.get(project).name, read_tickets(content), dry_run=dry_run)


def import_issues(
    engine: Engine,
    numbers: Annotated[list[TicketId], Field(max_length=200)] | None = None,
    label: str | None = None,
    project: str | None = None,
    dry_run: bool = False,
) -> dict[str, Any]:
    """By number, and the open ones with a label. Each one's pull request closes it."""
    from felix.engine.ci.issues import github_access, ticket_for
    from felix.github.issues import read_issues
    from felix.intake.files import Batch

    token, slug = github_access(engine, found := engine.store.projects.get(project))
    if not numbers and not label:
        raise FelixError("Give the issues' numbers, or a label.")
    tickets = [ticket_for(each) for each in read_issues(token, slug, numbers or [], label)]
    notes = [] if tickets else [f"No open issue has the label {label!r}."]
    return _import(engine, found.name, Batch(tickets, notes=notes), dry_run=dry_run)


def attach_file(engine: Engine, id: TicketId, name: str, content: Base64Bytes) -> Ticket:
    """The content is in base64. A name that is taken gets a number."""
    if not 0 < len(content) <= LARGEST_UPLOAD_BYTES:
        raise FelixError(
            f"{name} has {len(content):,} bytes. An attachment has from 1 to {LARGEST_UPLOAD_BYTES:,}."
        )
    masked = engine.redact(content.decode(errors="surrogateescape"))
    if engine.redact.finds(masked.replace("\0", "")):  # As in UTF-16.
        raise FelixError(f"{name} holds a secret that Felix cannot mask. Remove it, or save as UTF-8.")
    content = masked.encode(errors="surrogateescape")
    file = PurePosixPath(
        re.sub(r"[^\w.() -]+", "_", re.split(r"[/\\]", name)[-1]).strip(". ")[-60:] or "file"
    )
    with engine.board.editing(id) as ticket:
        ticket.refuse_if_running()
        if len(ticket.attachments) >= MOST_ATTACHMENTS:
            raise FelixError(f"Ticket {id} has {MOST_ATTACHMENTS} attachments, which is the limit.")
        taken = set(map(str.casefold, ticket.attachments))
        names = (
            file.name,
            *(f"{file.stem}-{number}{file.suffix}" for number in range(2, MOST_ATTACHMENTS + 2)),
        )
        free = next(each for each in names if each.casefold() not in taken)
        engine.store.attachments.add(id, free, content)
        ticket.attachments, ticket.revision = [*ticket.attachments, free], ticket.revision + 1
    return redraft_if_gated(engine, id)


def detach_file(engine: Engine, id: TicketId, name: str) -> Ticket:
    with engine.board.editing(id) as ticket:
        ticket.refuse_if_running()
        engine.store.attachments.get(id, name)
        engine.store.attachments.remove(id, name)
        ticket.attachments = [each for each in ticket.attachments if each != name]
        ticket.revision += 1
    return redraft_if_gated(engine, id)


def show_attachment(engine: Engine, id: TicketId, name: str) -> dict[str, str]:
    return {"name": name, "content": base64.b64encode(engine.store.attachments.get(id, name)).decode()}


def _import(engine: Engine, project: str, batch: Batch, *, dry_run: bool) -> dict[str, Any]:
    from felix.engine.adding import as_tickets

    with engine.board.lock:
        known = engine.store.tickets.by_source(project)
        tickets = as_tickets(
            engine, [each for each in batch.tickets if each.source not in known], project=project
        )
        ids, notes = known | {ticket.source or "": ticket.id for ticket in tickets}, list(batch.notes)
        for ticket in tickets:
            wanted = dict.fromkeys(batch.after.get(ticket.source or "", []))
            ticket.after = [ids[source] for source in wanted if source in ids]
            if absent := [source.removeprefix("key:") for source in wanted if source not in ids]:
                notes.append(
                    f"“{ticket.title}” will not wait for {', '.join(absent)}, which is neither in the "
                    "file nor on the board."
                )
        if repeated := len(batch.tickets) - len(tickets):
            notes.insert(0, f"Left out as imported before: {count(repeated, 'ticket')}.")
        if not dry_run:
            engine.board.add(tickets, Column.BACKLOG)
    return {"tickets": tickets, "notes": notes, "dry_run": dry_run}
