"""What a ticket waits for, and what it is built on."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from pydantic import BaseModel

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.review import MERGED, PullState
from felix.domain.tickets import Activity, Ticket

Lookup = Callable[[int], Ticket]


def refuse_cycles[Key: Hashable](graph: Mapping[Key, Iterable[Key]], name: Callable[[Key], str]) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = " waits for ".join(map(name, reversed(error.args[1])))
        raise FelixError(f"That would be a cycle: {circle}.") from None


def why_not_ready(ticket: Ticket) -> str | None:
    """Why others cannot build on it yet, worded to follow "which"."""
    review = ticket.review
    if ticket.is_merged:
        return None
    if ticket.cancelled:
        return "was cancelled"
    if ticket.column is Column.BLOCKED:
        return "is blocked"
    if ticket.activity:
        held = "needs approval" if ticket.activity is Activity.APPROVAL else "is paused"
        return held if ticket.is_held_by_user else "is not finished yet"
    if review and review.state is PullState.CLOSED:
        return "has a closed pull request"
    if review and review.unfinished:
        return "is only an unproven draft"
    is_finished = ticket.column is Column.DONE or (review and not ticket.stage)
    return None if is_finished else f"is in {ticket.column.label}"


def why_held(ticket: Ticket, lookup: Lookup) -> tuple[list[int], str] | None:
    """The predecessors that it waits for, and the reason, which names whatever needs a person further up."""
    unready = [each for each in map(lookup, ticket.predecessors) if why_not_ready(each)]
    if not unready:
        return None
    causes, seen, todo = [], set(), list(unready)
    while todo:
        if (each := todo.pop(0)).id not in seen and (reason := why_not_ready(each)):
            seen.add(each.id)
            if each.activity in (Activity.WAITING, Activity.QUEUED) and not each.branch:
                todo += map(lookup, each.predecessors)
            elif not each.activity or each.is_held_by_user:
                causes.append(f" #{each.id} {reason}.")
    names = " and ".join(f"#{each.id}" for each in unready)
    return [each.id for each in unready], f"Waits for {names}.{''.join(causes[:3])}"


class Under(BaseModel):
    """A predecessor that is not merged yet."""

    id: int
    title: str
    branch: str
    commit: str
    pr_url: str | None


class Stack(BaseModel):
    root: str  # The branch that all of it is bound for.
    open: list[Under] = []
    merged: list[int] = []
    landed: list[str] = []  # The last commits of those that were merged into the root, perhaps squashed.

    @property
    def branches(self) -> list[str]:
        """What the ticket must contain. Its pull request is based on the first."""
        return [*(each.branch for each in self.open), *[self.root] * bool(self.merged or not self.open)]

    @property
    def signature(self) -> dict[int, str]:
        return {each.id: each.commit for each in self.open} | dict.fromkeys(self.merged, MERGED)


def stack_of(ticket: Ticket, lookup: Lookup, default_branch: str) -> Stack | None:
    """None while a predecessor has nothing to build on, as when it has been started over."""
    stack = Stack(root=_bound_for(ticket, lookup, default_branch))
    seen, todo = set(), list(ticket.predecessors)
    while todo:
        if (each := lookup(todo.pop(0))).id in seen:
            continue
        seen.add(each.id)
        if each.review and each.branch and not each.is_merged:
            stack.open.append(
                Under(
                    id=each.id,
                    title=each.title,
                    branch=each.branch,
                    commit=each.review.proven,
                    pr_url=each.pr_url,
                )
            )
            continue
        if each.review:
            stack.merged.append(each.id)
            stack.landed += [each.review.head] * (each.review.base == stack.root)
        elif each.column is not Column.DONE or each.cancelled:
            return None
        todo += each.predecessors  # It may have been merged only into one of them.
    below = {ancestor for each in stack.open for ancestor in ancestors(lookup(each.id), lookup)}
    stack.open = [each for each in stack.open if each.id not in below]
    return stack


def why_unsound(ticket: Ticket, lookup: Lookup, default_branch: str) -> str | None:
    """Why building on its predecessors would bring in the wrong work, or leave theirs out."""
    root = _bound_for(ticket, lookup, default_branch)
    for each in map(lookup, sorted(ancestors(ticket, lookup))):
        if each.review and each.is_merged:
            in_use = {
                _bound_for(each, lookup, default_branch),
                *(lookup(other).branch for other in ancestors(each, lookup)),
            }
            if each.review.stranded or (each.predecessors and each.review.base not in in_use):
                return (
                    f"#{each.id} was merged only into {each.review.base}, which is no longer in use. "
                    f"Start #{each.id} over."
                )
        elif each.id in ticket.predecessors and (own := _bound_for(each, lookup, default_branch)) != root:
            return f"#{each.id} is bound for {own}, so building on it would bring {own} into {root}."
    return None


def _bound_for(ticket: Ticket, lookup: Lookup, default_branch: str) -> str:
    while not ticket.base and ticket.predecessors:
        ticket = lookup(ticket.predecessors[0])
    return ticket.base or default_branch


def ancestors(ticket: Ticket, lookup: Lookup) -> set[int]:
    found, todo = set(), list(ticket.predecessors)
    while todo:
        if (each := todo.pop()) not in found:
            found.add(each)
            todo += lookup(each).predecessors
    return found
