"""Working in a ticket's worktree yourself: taking over, a terminal, and the dev server."""

import base64
import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Base64Bytes, Field

from felix.domain.errors import FelixError
from felix.domain.people import Role
from felix.domain.stops import StopSignal
from felix.domain.tickets import Activity, Reply, Ticket, TicketId
from felix.engine.acting import caller
from felix.engine.engine import Engine
from felix.engine.workbench import OpenTerminal
from felix.home.keys import VARIABLES

if TYPE_CHECKING:
    from felix.sandbox.terminal import Terminal

PROMPT = r'\[\e[1;34m\]ticket-{id}${{PWD#"$WORKTREE"}}\[\e[0m\] $ '
Cells = Annotated[int, Field(ge=1, le=1000)]


def take_over(engine: Engine, id: TicketId) -> Ticket:
    """Pause the ticket's agent, and keep it out of the worktree until that is handed back."""
    from felix.engine.handover import taken_over

    with taken_over(engine, id, caller().name) as ticket:
        return ticket


def hand_back(engine: Engine, id: TicketId, note: Reply = "") -> Ticket:
    """Close the terminal, and let the run go on. The agent is told which files changed, and the note."""
    from felix.engine import handover

    return handover.hand_back(engine, id, engine.redact(note))


def open_terminal(engine: Engine, id: TicketId, rows: Cells = 24, columns: Cells = 80) -> Ticket:
    """Take over, and start a shell in the ticket's sandbox, unless yours is open already."""
    if problem := engine.sandbox_problem():
        raise FelixError(f"There is no sandbox to open a terminal in. {problem}")
    return _open(engine, id, rows, columns, is_sandboxed=True)


def open_unsandboxed_terminal(engine: Engine, id: TicketId, rows: Cells = 24, columns: Cells = 80) -> Ticket:
    """The same with no sandbox: the shell can do all that Felix's own account can."""
    return _open(engine, id, rows, columns, is_sandboxed=False)


def read_terminal(
    engine: Engine,
    id: TicketId,
    after: Annotated[int, Field(ge=0)] = 0,
    timeout: Annotated[float, Field(ge=0, le=30)] = 10,
) -> dict[str, Any] | None:
    """Your terminal's output past a position, in base64, waiting for some. Null if you have none open."""
    if not (found := _own(engine, id)):
        return None
    output, position, has_ended = found.terminal.read(after, timeout)
    return {
        "output": base64.b64encode(output).decode(),
        "position": position,
        "has_ended": has_ended,
        "is_sandboxed": found.is_sandboxed,
    }


def write_terminal(
    engine: Engine, id: TicketId, keys: Base64Bytes = b"", size: tuple[Cells, Cells] | None = None
) -> None:
    """Type into your terminal, in base64, or give it a new size in rows and columns."""
    if not (found := _own(engine, id)):
        raise FelixError(f"You have no terminal open in ticket {id}.")
    if size:
        found.terminal.resize(*size)
    found.terminal.write(keys)


def start_dev_server(engine: Engine, id: TicketId) -> Ticket:
    """Returns once it listens, with its address in `dev_url`. It stops when a run begins, or in Done."""
    from felix.engine.dev_server import DevServer

    def refuse_if_running() -> None:
        if engine.store.tickets.get(id).activity is Activity.RUNNING:
            raise FelixError(
                f"Ticket {id} is running, and its files keep changing. Pause it or take over first."
            )

    _require_board(engine)
    with engine.scheduler.holding(id, while_waiting=refuse_if_running):
        server = engine.workbench.dev_servers.get(id) or DevServer(engine, engine.store.tickets.get(id))
    return server.await_listening()


def stop_dev_server(engine: Engine, id: TicketId) -> Ticket:
    """End it, with every process that it started."""
    engine.workbench.stop_dev_server(id)
    return engine.store.tickets.get(id)


def _require_board(engine: Engine) -> None:
    if not engine.scheduler.is_started:
        raise FelixError(
            "It would end with this command. Start the board first, with `felix` or `felix serve`."
        )


def _own(engine: Engine, ticket_id: int) -> OpenTerminal | None:
    found = engine.workbench.terminals.get(ticket_id)
    if not found or found.person != caller().name:
        return None
    caller().require(Role.MEMBER if found.is_sandboxed else Role.ADMIN)
    return found


def _open(engine: Engine, ticket_id: int, rows: int, columns: int, *, is_sandboxed: bool) -> Ticket:
    from felix.engine.handover import taken_over

    _require_board(engine)
    with taken_over(engine, ticket_id, caller().name) as ticket:
        found = _own(engine, ticket_id)
        if not found or found.terminal.has_ended or found.is_sandboxed != is_sandboxed:
            engine.workbench.close_terminal(ticket_id)
            terminal = _start_shell(engine, ticket, rows, columns, is_sandboxed=is_sandboxed)
            engine.workbench.terminals[ticket_id] = OpenTerminal(terminal, caller().name, is_sandboxed)
        return ticket


def _start_shell(engine: Engine, ticket: Ticket, rows: int, columns: int, *, is_sandboxed: bool) -> Terminal:
    from felix.engine.places import sandbox_of
    from felix.sandbox.process import SHELL, Launch
    from felix.sandbox.terminal import Terminal

    term = {"TERM": "xterm-256color"}
    if is_sandboxed:
        # No start-up file: the agent can write the sandbox's home.
        shell = [SHELL, "--norc"] if SHELL.endswith("bash") else [SHELL]
        env = term | {
            "PS1": PROMPT.format(id=ticket.id),
            "WORKTREE": str(ticket.worktree),
            "CI": "",
            "GIT_PAGER": "",
        }
        return Terminal(
            partial(sandbox_of(engine, ticket, StopSignal()).launching, shell, env=env), rows, columns
        )
    env = {name: value for name, value in os.environ.items() if name not in VARIABLES.values()} | term
    launch = Launch([os.environ.get("SHELL", SHELL)], Path(str(ticket.worktree)), env)
    return Terminal(lambda: nullcontext(launch), rows, columns)
