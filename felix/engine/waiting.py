"""Which queued tickets must wait, and why."""

import functools
from collections.abc import Iterator

from felix.domain.dependencies import why_held
from felix.domain.text import count
from felix.domain.tickets import Activity, Purpose, Ticket
from felix.store.store import Store

Wait = tuple[list[int], str | None]  # The tickets that it waits for, and the reason.


def waits(store: Store, active: list[Ticket], holders: set[int]) -> Iterator[tuple[Ticket, Wait | None]]:
    """For each ticket that is queued or waiting, in the queue's order."""
    by_id = {ticket.id: ticket for ticket in active}
    lookup = functools.cache(lambda ticket_id: by_id.get(ticket_id) or store.tickets.get(ticket_id))
    limit_of = functools.cache(lambda project: store.projects.get(project).policy.most_open)
    admitted: list[Ticket] = []

    @functools.cache
    def bound_for_review(project: str) -> int:
        """Work that is under way counts too, or three runs could pass the limit together."""
        begun = (each for each in active if each.branch or each.activity is Activity.RUNNING)
        return store.tickets.count_open(project) + sum(_will_publish(each, project) for each in begun)

    for ticket in active:
        if ticket.activity not in (Activity.QUEUED, Activity.WAITING):
            continue
        wait: Wait | None = None
        if ticket.branch:
            wait = (ticket.waits_for, ticket.pause_reason) if holders.intersection(ticket.waits_for) else None
        elif not (wait := why_held(ticket, lookup)) and ticket.purpose is Purpose.BUILD:
            limit, project = limit_of(ticket.project), ticket.project
            if (
                limit
                and not ticket.skips_limit
                and bound_for_review(project) + sum(each.project == project for each in admitted) >= limit
            ):
                wait = (
                    [],
                    f"Waits for a merge: {project} allows {count(limit, 'pull request')} open or under way.",
                )
            else:
                admitted.append(ticket)
        yield ticket, wait


def _will_publish(ticket: Ticket, project: str) -> bool:
    return ticket.project == project and ticket.purpose is Purpose.BUILD and ticket.review is None
