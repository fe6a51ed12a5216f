"""One look at all published work: bring its cards up to date, and start what its projects allow."""

import time
from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.domain.review import PullState
from felix.domain.tickets import Ticket
from felix.engine.review.branches import Branch, read_branches
from felix.engine.review.comments import sync_comments
from felix.engine.review.merging import note_if_stranded, note_merged
from felix.engine.review.revisions import react
from felix.github.session import GitHubUnavailable
from felix.github.status import Status, survey
from felix.home.turns import taking_turns
from felix.pipeline.remote import pull_of

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def look(engine: Engine, only: int | None = None) -> int:
    """Returns the points that the survey cost. A look at one ticket starts nothing."""
    with taking_turns(("look", engine.home.data), engine.closing):
        tickets = engine.store.tickets.under_review()
        if only is not None:
            chosen = engine.store.tickets.get(only)
            tickets = [
                chosen,
                *(each for each in tickets if each.project == chosen.project and each.id != only),
            ]
        projects = {project.name: project for project in engine.store.projects.all()}
        statuses, points = _survey(engine, tickets, projects)
        by_project = defaultdict(list)
        for ticket in tickets:
            by_project[ticket.project].append(ticket)
        for name, group in by_project.items():
            known = {key: status for key, status in statuses.items() if isinstance(status, Status)}
            branches = read_branches(engine, projects[name], group, known)
            for ticket in group:
                _update(engine, ticket, statuses.get(ticket.id), branches.get(ticket.id))
            # All that was merged must be known first.
            for ticket in group:
                if ticket.id in known and known[ticket.id].state is PullState.MERGED:
                    note_if_stranded(engine, ticket.id, known[ticket.id])
            for ticket in group if only is None else ():
                with suppress(FelixError):  # A person has moved the card meanwhile.
                    react(engine, ticket.id, projects[name])
    engine.scheduler.reconsider()
    return points


def _survey(
    engine: Engine, tickets: list[Ticket], projects: dict[str, Project]
) -> tuple[dict[int, Status | str], int]:
    token, watched = engine.keys.get("github"), [ticket for ticket in tickets if ticket.pr_url]
    try:
        if watched and engine.watcher.limited_until > time.time():
            raise FelixError("GitHub's rate limit is spent for now.")
        pulls = {each.id: pull_of(projects[each.project], token, each.pr_url) for each in watched}
        found = survey(list(pulls.values()))
    except FelixError as error:
        _note_limit(engine, error)
        return {ticket.id: str(error) for ticket in watched}, 0
    return {ticket_id: found.found[pull] for ticket_id, pull in pulls.items()}, found.points


def _update(engine: Engine, seen: Ticket, status: Status | str | None, branch: Branch | str | None) -> None:
    assert seen.review is not None
    problems = [each for each in (status, branch) if isinstance(each, str)]
    changes: dict[str, Any] = {}
    if isinstance(branch, Branch):
        changes = {name: getattr(branch, name) for name in ("head", "behind", "conflicts", "collides_with")}
    if isinstance(status, Status):
        # For a moment after a push, GitHub still speaks of the commit before.
        head = changes.setdefault("head", status.head)
        changes |= {name: getattr(status, name) for name in ("state", "base", "draft", "approval")}
        changes["ci"] = status.ci if status.head == head else None
        if status.state is not PullState.OPEN:
            changes |= {"conflicts": [], "collides_with": []}
        problems += filter(None, [status.problem, _read_talk(engine, seen, status)])
    is_merged = changes.get("state") is PullState.MERGED
    if isinstance(branch, Branch) and branch.is_in_base:
        is_merged, changes["base"] = True, branch.base
    changes["problem"] = engine.redact(problems[0]) if problems else None
    if is_merged:
        changes.pop("state", None)
    with engine.board.editing(seen.id, "felix") as ticket:
        # A run may have pushed, or a click opened its pull request, while GitHub was being asked.
        if not ticket.review or ticket.is_merged or _subject(ticket) != _subject(seen):
            return
        ticket.review = ticket.review.model_copy(update=changes)
    if is_merged:
        note_merged(engine, seen.id, "felix")
        if isinstance(status, Status) and status.state is PullState.OPEN:
            with engine.board.editing(seen.id, "felix") as ticket:
                ticket.notice = (
                    f"Its work has reached {changes['base']}. Its pull request is still open: close it."
                )


def _subject(ticket: Ticket) -> object:
    return ticket.run_id, ticket.pr_url, ticket.review and (ticket.review.proven, ticket.review.base)


def _read_talk(engine: Engine, ticket: Ticket, status: Status) -> str | None:
    assert ticket.pr_url and ticket.review
    seen = engine.watcher.talk_seen
    may_be_stale = bool(ticket.review.version)
    if seen.get(ticket.pr_url, None if may_be_stale else "") == status.talk:
        return None
    if engine.watcher.limited_until > time.time():
        return "GitHub's rate limit is spent for now."
    try:
        sync_comments(engine, ticket.id)
    except FelixError as error:
        _note_limit(engine, error)
        return str(error)
    seen[ticket.pr_url] = status.talk
    return None


def _note_limit(engine: Engine, error: FelixError) -> None:
    if isinstance(error, GitHubUnavailable) and error.seconds:
        engine.watcher.limited_until = time.time() + error.seconds
