"""One `felix "problem"`, from its start to its report."""

import os
import platform
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil

from felix.client.connection import Connection
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.stops import Interrupted, Stop, StopSignal
from felix.home.ownership import Ownership
from felix.home.paths import Home
from felix.knowledge.skills.library import Library
from felix.knowledge.skills.skill import Skill
from felix.ops.agent import Agent, from_the_board
from felix.ops.gatekeeper import Gatekeeper
from felix.ops.logbook import Event, Logbook, catch_up
from felix.ops.permission import Mode, Person
from felix.ops.record import Record
from felix.ops.run import Repair
from felix.ops.telling import headline, report_text
from felix.ops.undo import undo

LONGEST_PROBLEM = 20_000
PUBLISHING_SECONDS = 0.5
TOOLS = "docker podman systemctl journalctl launchctl ss lsof curl dig openssl jq sudo"


def repair(
    home: Home, problem: str, mode: Mode, person: Person, stop: StopSignal, on_event: Callable[[Event], None]
) -> Record:
    if not problem.strip() or len(problem) > LONGEST_PROBLEM:
        raise FelixError(f"Describe the problem in 1 to {LONGEST_PROBLEM:,} characters.")
    logbook = Logbook(home, Record(problem="", directory=str(Path.cwd())), on_event)
    record = logbook.record
    record.problem = logbook.mask(problem.strip().encode(errors="replace").decode())
    record.process = (os.getpid(), psutil.Process().create_time())
    gate = Gatekeeper(logbook, mode, person, stop)
    with ThreadPoolExecutor(1) as beside:
        retrieval = beside.submit(Library(home).retrieve, record.problem, 5 if mode.deep else 3)
        settings, projects = from_the_board(home)
        agent = Agent(logbook, gate, settings, stop)

    def briefing() -> dict[str, object]:
        return {"machine": _machine(), "projects": projects, "skills": _told(logbook, *retrieval.result())}

    logbook.log(EventKind.STARTED, "Started.")
    threading.Thread(target=_keep_board_told, args=(logbook,), daemon=True).start()
    try:
        with closing(agent):
            Repair(logbook, gate, mode, person, stop).carry_out(agent, briefing)
    except Interrupted:
        record.stopped_because = "It was interrupted."
    except (Stop, FelixError) as error:
        record.stopped_because = logbook.mask(str(error))
    if not record.stopped_because or any(probe.after is not None for probe in record.probes):
        record.verdict = record.judged()
    _conclude(logbook, gate, person, [project["name"] for project in projects])
    return record


def _conclude(logbook: Logbook, gate: Gatekeeper, person: Person, projects: list[str]) -> None:
    record = logbook.record
    logbook.log(
        EventKind.VERDICT,
        headline(record),
        ok={"fixed": True, "not fixed": False}.get(record.verdict or ""),
    )
    logbook.log(EventKind.REPORT, report_text(record), is_report=True)
    record.stage, record.ended_at = None, time.time()
    logbook.save()
    if (worse := record.made_worse) and record.can_be_undone:
        broken = "; ".join(probe.purpose for probe in worse)
        if person.agrees(f"The fix has made things worse. This no longer holds: {broken}\nUndo it?"):
            undo(logbook, gate)
    if (bug := record.bug) and bug.project in projects:
        if person.agrees(f"The cause seems to be a bug in {bug.project}: {bug.title}\nFile a ticket?"):
            try:
                ticket = Connection(logbook.home).call("add_ticket", **bug.model_dump())
                logbook.log(EventKind.NOTE, f"Ticket {ticket['id']} is in the Backlog.")
            except (FelixError, OSError) as error:
                logbook.log(EventKind.NOTE, f"The ticket could not be filed: {error}")
    else:
        record.bug = None
    logbook.save()
    if logbook.publish():
        catch_up(logbook.home)


def _told(logbook: Logbook, skills: list[Skill], caveat: str | None) -> list[Skill]:
    logbook.record.skills = [skill.name for skill in skills]
    names = ", ".join(logbook.record.skills) or "none"
    logbook.log(EventKind.NOTE, f"Skills: {names}. {caveat or ''}".strip())
    return skills


def _keep_board_told(logbook: Logbook) -> None:
    """Only a running board: with none, nobody is watching."""
    told = 0
    while not logbook.record.ended_at:
        with suppress(OSError, ValueError):
            if told != len(logbook.events) and Ownership(logbook.home).owner_port():
                told = len(logbook.events)
                logbook.publish()
        time.sleep(PUBLISHING_SECONDS)


def _machine() -> dict[str, str]:
    system = platform.platform()
    with suppress(OSError):
        system = f"{platform.freedesktop_os_release().get('PRETTY_NAME')}, {system}"
    return {
        "System": system,
        "User": "root" if os.geteuid() == 0 else f"not root (id {os.geteuid()})",
        "Time": time.strftime("%Y-%m-%d %H:%M %Z"),
        "Directory": str(Path.cwd()),
        "Installed": ", ".join(filter(shutil.which, TOOLS.split())),
    }
