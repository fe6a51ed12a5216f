import atexit
import os
import signal
import sys
import warnings
from typing import NoReturn

import click

from felix.cli.board import board, demo, serve
from felix.cli.ci import action, import_run
from felix.cli.history import export, notebook, report
from felix.cli.lessons import lesson
from felix.cli.ops import COMMANDS as OPS_COMMANDS
from felix.cli.organising import COMMANDS as ORGANISING_COMMANDS
from felix.cli.planning import COMMANDS as PLANNING_COMMANDS
from felix.cli.planning import TICKET_COMMANDS
from felix.cli.projects import project
from felix.cli.races import COMMANDS as RACE_COMMANDS
from felix.cli.review import COMMANDS as REVIEW_COMMANDS
from felix.cli.routing import ProblemOrCommand
from felix.cli.running import run
from felix.cli.runtimes import COMMANDS as RUNTIME_COMMANDS
from felix.cli.settings import keys, settings
from felix.cli.skills import skills
from felix.cli.team import call_command, mcp, people
from felix.cli.tickets import ticket
from felix.cli.upkeep import backup, doctor, restore
from felix.domain.errors import FelixError


@click.group(
    cls=ProblemOrCommand,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="felix")
@click.pass_context
def felix(context: click.Context) -> None:
    """A local Kanban board that turns tickets into proven pull requests. With no command, opens the board.

    felix "PROBLEM" diagnoses and repairs this machine: see `felix fix --help`.
    """
    if context.invoked_subcommand is None:
        context.invoke(board)


for command in (
    board,
    serve,
    demo,
    people,
    mcp,
    call_command,
    project,
    ticket,
    *PLANNING_COMMANDS,
    *RUNTIME_COMMANDS,
    *OPS_COMMANDS,
    skills,
    lesson,
    report,
    export,
    import_run,
    action,
    notebook,
    keys,
    settings,
    doctor,
    backup,
    restore,
):
    felix.add_command(command)
for command in (run, *REVIEW_COMMANDS, *TICKET_COMMANDS, *ORGANISING_COMMANDS, *RACE_COMMANDS):
    ticket.add_command(command)


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
    # Being terminated, or losing the terminal, ends runs as cleanly as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    status = 1
    atexit.register(lambda: _exit_without_teardown(status))  # Registered first, so it runs last.
    try:
        felix(prog_name="felix")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    except (FelixError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)


def _exit_without_teardown(status: int) -> NoReturn:
    """Python's teardown takes 100 ms, and hangs if a daemon thread was stopped while it held a lock."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            status = status or 1
        except ValueError:
            pass  # It is closed.
    os._exit(status)
