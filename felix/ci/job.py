"""One job: see an issue's ticket through, and leave behind all that the runner would lose."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from felix.client.connection import Connection
from felix.client.following import see_through
from felix.domain.errors import FelixError
from felix.git.sources import Source, resolve_source
from felix.github.address import web_host
from felix.pipeline.pull_request import LISTED
from felix.pipeline.templates import render
from felix.proof.evidence import Evidence

Json = dict[str, Any]


def is_unattended() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def project_here(connection: Connection) -> str:
    """The project of the checkout that the command is run in, added if need be; or else the only one."""
    projects = connection.call("list_projects")
    if (source := _checkout()) is None or not source.github:
        if len(projects) == 1:
            return str(projects[0]["name"])
        raise FelixError("Run this in a checkout that has a GitHub remote, or name a project with --project.")
    for project in projects:
        if (project["github"] or "").lower() == source.github.lower():
            return str(project["name"])
    taken = any(project["name"].lower() == source.name.lower() for project in projects)
    # From GitHub, since a runner's checkout is shallow and on no branch.
    name = source.github if taken else source.name
    return str(connection.call("add_project", name=name, source=source.remote)["name"])


def _checkout() -> Source | None:
    try:
        return resolve_source(str(Path.cwd()), web_host())
    except FelixError:
        return None


def work_on(connection: Connection, ticket: Json, on_event: Callable[[Json], None]) -> None:
    """Whatever was left unfinished comes first, and then any comments on its pull request."""
    if is_unattended() and ticket["revising"] and ticket["blocked_reason"]:
        # Its answer is among the comments, which are read anew.
        connection.call("drop_revision", id=ticket["id"])
    see_through(connection, [ticket["id"]], on_event)
    if ticket["pr_url"] and connection.call("show_ticket", id=ticket["id"])["column"] == "dev_complete":
        see_through(connection, [ticket["id"]], on_event, command="revise_ticket")


@contextmanager
def leaving_traces(
    connection: Connection, ticket_id: int, record: Path, problems: list[str]
) -> Iterator[None]:
    """However the job ends, even if it is cancelled."""
    try:
        yield
    finally:
        ref = None
        if is_unattended():
            if connection.call("show_ticket", id=ticket_id)["activity"]:
                connection.call("pause_ticket", id=ticket_id)
            try:
                ref = connection.call("leave_checkpoint", id=ticket_id)
            except FelixError as error:
                problems.append(str(error))
        ticket = connection.call("show_ticket", id=ticket_id)
        if is_unattended() and ticket["blocked_reason"]:
            with suppress(FelixError):  # The summary says the same.
                connection.call("tell_of_block", id=ticket_id)
        if ticket["run_id"]:
            record.write_text(json.dumps(connection.call("export_run", id=ticket_id)), encoding="utf-8")
        evidence = ticket["evidence"] and Evidence.model_validate(ticket["evidence"])
        facts = {"ticket": ticket, "evidence": evidence, "ref": ref, "problems": problems}
        summarise(render("job-summary", record=record.name, listed=LISTED, **facts))
        outputs = {"pull-request": ticket["pr_url"] or "", "column": ticket["column"]}
        _append("GITHUB_OUTPUT", "\n".join(map("=".join, outputs.items())))


def summarise(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(f"{text}\n")
