"""Turn a failure on a project's branch into a ticket, once until that check has passed again."""

from typing import TYPE_CHECKING

from slugify import slugify

from felix.domain.columns import Column, Priority
from felix.domain.projects import Project
from felix.domain.review import FailedCheck
from felix.domain.text import some
from felix.domain.tickets import MAX_TITLE, MOST_ATTACHMENTS, Activity, Ticket
from felix.engine.commands.projects import save_project
from felix.git.names import first_free
from felix.github.checks import branch_checks, explained
from felix.home.turns import taking_turns
from felix.pipeline.templates import render

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def look_for_failures(engine: Engine, name: str) -> None:
    with taking_turns(("failures", engine.home.data, name), engine.closing):
        project, token = engine.store.projects.get(name), engine.keys.get("github")
        if not (project.github and token):
            return
        found = branch_checks(token, project.github, project.branch)
        new = [node for node in found.failed if node["name"] not in project.failing]
        failures = explained(token, project.github, new, engine.closing)
        failing = sorted({*project.failing} - found.passed | {each.name for each in failures})
        with engine.board.changing():
            if failures:
                _file(engine, project, found.commit, failures)
            if failing != project.failing:
                save_project(engine, engine.store.projects.get(name).model_copy(update={"failing": failing}))


def _file(engine: Engine, project: Project, commit: str, failures: list[FailedCheck]) -> None:
    """The jobs of one commit end one by one, and share its ticket."""
    tickets, source = engine.store.tickets, f"failure:{commit}"
    known = tickets.by_source(project.name).get(source)
    if known is None or tickets.get(known).activity is Activity.RUNNING or tickets.get(known).review:
        title = " ".join(f"Fix {some([each.name for each in failures], 3)} on {project.branch}".split())
        ticket = Ticket(
            id=(known := tickets.next_id()),
            project=project.name,
            title=engine.redact(title)[:MAX_TITLE],
            description=(
                f"CI failed on `{project.branch}` at {commit[:7]}. The part of each log that matters "
                "is attached.\n"
            ),
            criteria=["What failed in CI passes, with its cause fixed and no check weakened or skipped"],
            priority=Priority.HIGH,
            source=source,
        )
        engine.board.add([ticket], Column.TODO)
    with engine.board.editing(known, "felix") as ticket:
        ticket.description += "\n" + engine.redact(render("failures", failures=failures[:MOST_ATTACHMENTS]))
        ticket.revision += 1
        with_logs = [each for each in failures if each.excerpt]
        for failure in with_logs[: MOST_ATTACHMENTS - len(ticket.attachments)]:
            taken = [name.removesuffix(".log") for name in ticket.attachments]
            name = f"{first_free(slugify(failure.name, max_length=50) or 'check', taken)}.log"
            engine.store.attachments.add(known, name, engine.redact(failure.excerpt).encode())
            ticket.attachments = [*ticket.attachments, name]
