"""Tickets on a CI runner, and their records on a board."""

from typing import Any

from pydantic import Base64Bytes, BaseModel

from felix.domain.errors import FelixError
from felix.domain.run_records import CiRecord
from felix.domain.tickets import Ticket, TicketId
from felix.engine.engine import Engine


class IssueText(BaseModel):
    title: str
    body: str
    url: str
    labels: list[str] = []


def take_issue(
    engine: Engine,
    number: TicketId,
    project: str | None = None,
    text: IssueText | None = None,
    unattended: bool = False,
) -> Ticket:
    """The issue's ticket, made if need be. `unattended` passes its gates, and goes on from any checkpoint."""
    from felix.engine.ci import issues
    from felix.github.issues import Issue

    given = Issue(number, **text.model_dump()) if text else None
    return issues.take_issue(engine, engine.store.projects.get(project), number, given, unattended=unattended)


def take_pull(engine: Engine, issue: TicketId, pull: TicketId, project: str | None = None) -> Ticket | None:
    """The ticket of a pull request that a CI job opened for this issue, or null if none did."""
    from felix.engine.ci import issues

    return issues.take_pull(engine, engine.store.projects.get(project), issue, pull)


def leave_checkpoint(engine: Engine, id: TicketId) -> str:
    """Push what a later job needs in order to go on with an issue's ticket. Returns the ref."""
    from felix.engine.ci.checkpoints import push_checkpoint

    with engine.scheduler.holding(id):
        ticket = engine.store.tickets.get(id)
        if not ticket.issue:
            raise FelixError(f"Ticket {id} did not come from an issue.")
        return push_checkpoint(engine, ticket)


def tell_of_block(engine: Engine, id: TicketId) -> None:
    """Say on GitHub why an issue's ticket is blocked."""
    from felix.engine.ci import issues

    if not ((ticket := engine.store.tickets.get(id)).issue and ticket.blocked_reason):
        raise FelixError(f"Ticket {id} is not a blocked ticket that came from an issue.")
    issues.tell_of_block(engine, ticket)


def export_run(engine: Engine, id: TicketId) -> CiRecord:
    """The record of an issue's ticket, as `import_run` takes it."""
    from felix.engine.ci.records import write_record

    return write_record(engine, engine.store.tickets.get(id))


def import_run(engine: Engine, content: Base64Bytes, project: str | None = None) -> dict[str, Any]:
    """Add a run record, compressed with zlib and in base64, to the history of its repository's project."""
    from felix.engine.ci.records import add_record, read_record

    record, projects = read_record(engine, content), engine.store.projects
    candidates = [projects.get(project)] if project else projects.all()
    owners = [each for each in candidates if (each.github or "").lower() == record.github.lower()]
    if not owners:
        where = f"{project} is another repository" if project else "this board has no project for that"
        raise FelixError(f"The run belongs to {record.github}, and {where}. Add it with `felix project add`.")
    if len(owners) > 1:
        raise FelixError(f"Several projects are on {record.github}. Say which, with --project.")
    ticket, added = add_record(engine, owners[0], record)
    return ticket.model_dump() | {"events_added": added}
