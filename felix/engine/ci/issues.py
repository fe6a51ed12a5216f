"""Find an issue's ticket: on this board, in the checkpoint that an earlier job left, or as a new one."""

from typing import TYPE_CHECKING

from felix.domain.columns import Column, Kind
from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.domain.proposals import NewTicket, checked
from felix.domain.review import PullState
from felix.domain.tickets import Proof, Ticket
from felix.engine.adding import as_tickets
from felix.engine.ci.checkpoints import Checkpoint, fetch_checkpoint
from felix.github.comments import Mark, post_comment
from felix.github.issues import Issue, read_issues
from felix.github.session import Pull
from felix.github.status import status_of
from felix.intake.checklists import open_tasks
from felix.pipeline.progress import Progress
from felix.pipeline.remote import pull_of
from felix.pipeline.templates import render

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def ticket_for(issue: Issue) -> NewTicket:
    labels = {label.casefold() for label in issue.labels}
    return checked(
        f"Issue {issue.number}",
        title=" ".join(issue.title.split()),
        description=f"{issue.body.strip()}\n\n{issue.url}".replace("\r\n", "\n").strip(),
        criteria=open_tasks(issue.body),
        kind=next((kind for kind in (Kind.REFACTOR, Kind.CHORE) if kind in labels), Kind.CHANGE),
        source=f"issue:{issue.number}",
    )


def github_access(engine: Engine, project: Project) -> tuple[str, str]:
    """The token and the repository."""
    if not project.github:
        raise FelixError(f"{project.name} is not on GitHub.")
    if not (token := engine.keys.get("github")):
        raise FelixError("Reading issues needs a GitHub token. Set GITHUB_TOKEN, or add one in Settings.")
    return token, project.github


def take_issue(
    engine: Engine, project: Project, number: int, text: Issue | None, *, unattended: bool
) -> Ticket:
    token, slug = github_access(engine, project)
    if known := engine.store.tickets.by_source(project.name).get(f"issue:{number}"):
        return engine.store.tickets.get(known)
    saved = fetch_checkpoint(engine, project, number) if unattended else None
    if (issue := text or read_issues(token, slug, [number], None)[0]).state != "OPEN":
        raise FelixError(f"Issue {number} of {slug} is closed. Reopen it first.")
    new = ticket_for(issue)
    with engine.board.changing():
        [ticket] = as_tickets(engine, [new], project=project.name, autopilot=unattended or None)
        if ticket.id == 1:
            ticket.id = number  # So that its branch is named after the issue.
    if saved and _is_open(engine, project, saved):
        return _go_on_from(engine, project, saved, ticket)
    with engine.board.changing():
        engine.board.add([ticket := _with_free_id(engine, ticket)], Column.TODO)
        if unattended:
            # The runner's lessons would end with it.
            run = engine.store.runs.of(ticket).model_copy(update={"progress": {"learns": False}})
            engine.store.runs.save(run)
            with engine.board.editing(ticket.id, "felix") as ticket:
                ticket.run_id = run.id
    return ticket


def take_pull(engine: Engine, project: Project, issue: int, pull: int) -> Ticket | None:
    """None unless an earlier job opened that pull request. The issue is not read again."""
    github_access(engine, project)
    saved = fetch_checkpoint(engine, project, issue)
    if (
        not saved
        or not (saved.ticket.pr_url or "").endswith(f"/{pull}")
        or not _is_open(engine, project, saved)
    ):
        return None
    return _go_on_from(engine, project, saved, saved.ticket)


def _is_open(engine: Engine, project: Project, saved: Checkpoint) -> bool:
    url = saved.ticket.pr_url
    return not url or status_of(pull_of(project, engine.keys.get("github"), url)).state is PullState.OPEN


def _go_on_from(engine: Engine, project: Project, saved: Checkpoint, wanted: Ticket) -> Ticket:
    """An edit of the issue counts as an edit of the ticket."""
    old, text = saved.ticket, wanted.model_dump(include={"title", "description", "criteria", "kind"})
    ticket = old.model_copy(update={"project": project.name, **text})
    if ticket != old.model_copy(update={"project": project.name}):
        ticket.revision, ticket.proof = ticket.revision + 1, ticket.proof and Proof.STALE
    ticket.model = ticket.notice = None  # Each job names its own model.
    column = old.column if old.column in (Column.DEV_COMPLETE, Column.BLOCKED) else Column.TODO
    with engine.board.changing():
        ticket = _with_free_id(engine, ticket)
        ticket.run_id = engine.store.runs.next_id()
        progress = Progress.model_validate(saved.run.progress).model_dump(mode="json")
        run = {"id": ticket.run_id, "ticket_id": ticket.id, "progress": progress}
        engine.store.runs.save(saved.run.model_copy(update=run))
        engine.board.add([ticket], column)
    return ticket


def _with_free_id(engine: Engine, ticket: Ticket) -> Ticket:
    return ticket.model_copy(update={"id": max(ticket.id, engine.store.tickets.next_id())})


def tell_of_block(engine: Engine, ticket: Ticket) -> None:
    """On its pull request, or else its issue. The mark keeps it from coming back as a comment to address."""
    token, slug = github_access(engine, engine.store.projects.get(ticket.project))
    number = int((ticket.pr_url or str(ticket.issue)).rpartition("/")[2])
    text = render("blocked", ticket=ticket)
    post_comment(Pull(token, slug, number), text, Mark("blocked", "blocked", 0, ()))
