"""`felix "problem"`, and the commands that look back on it."""

import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from felix.cli.asking import Terminal
from felix.cli.events import event_text
from felix.cli.output import Json, json_option, plain, show
from felix.domain.errors import FelixError
from felix.domain.stops import StopSignal

if TYPE_CHECKING:
    from felix.ops.logbook import Logbook
    from felix.ops.permission import Mode
    from felix.ops.record import Record

EXIT_CODES = {"fixed": 0, "partly fixed": 3, "not fixed": 4, "nothing wrong": 5, "proposed only": 6}
run_argument = click.argument("run", required=False)
apply_option = click.option("--apply", is_flag=True, help="Run low-risk changes without asking.")
yes_option = click.option("--yes", is_flag=True, help="Run low and medium ones, and ask for high ones.")


@click.command()
@click.argument("problem")
@click.option("--dry-run", is_flag=True, help="Show a plan, and execute nothing at all.")
@click.option("--read-only", is_flag=True, help="Diagnose and propose, and change nothing.")
@apply_option
@yes_option
@click.option("--deep", is_flag=True, help="Investigate further.")
@click.option(
    "--discover", is_flag=True, help="First look for skills on skills.sh, which is sent the problem."
)
@json_option
def fix(problem: str, discover: bool, as_json: bool, **flags: bool) -> None:
    """Diagnose, fix and verify a PROBLEM of this machine. `felix "PROBLEM"` is the same.

    Exits 0 if it is fixed, 3 if partly, 4 if not, 5 if nothing is wrong, and 6 if a fix is only proposed.
    """
    from felix.home.paths import Home
    from felix.ops.permission import Mode
    from felix.ops.session import repair
    from felix.ops.telling import report_text

    mode, stop = Mode(**flags), StopSignal()
    if discover:
        from felix.cli.skills import discover_for

        discover_for(problem, dry_run=mode.dry_run)
    # A run that is ended must still finish its ledger.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, lambda *_: stop.set())
    record = repair(Home.locate(), problem, mode, terminal := Terminal(stop), stop, _print_event)
    is_proposal = record.verdict == "proposed only" and record.plan
    rated = _rated(record, [step.command for step in record.plan], mode) if is_proposal else []
    show(
        record.model_dump(mode="json"),
        as_json,
        lambda _: plain(
            "\n".join(["", report_text(record), *(["", "At the gate:", _ratings(rated)] if rated else [])])
        ),
    )
    if rated and not (terminal.is_present or mode.read_only or mode.dry_run or mode.yes):
        click.echo("There was no terminal to ask on. --apply runs low steps, and --yes medium too.", err=True)
    sys.exit(130 if stop.is_set() else EXIT_CODES.get(record.verdict or "", 1))


@click.command()
@json_option
def last(as_json: bool) -> None:
    """Show the report of the last `felix "PROBLEM"`."""
    _show_report(None, as_json, whole=True)


@click.command()
@run_argument
@json_option
def explain(run: str | None, as_json: bool) -> None:
    """Show the root cause that a RUN found, and its evidence. Default: the last."""
    _show_report(run, as_json, whole=False)


@click.command()
@run_argument
@click.option("--keep-going", is_flag=True, help="After a step is refused, undo those before it too.")
@json_option
def undo(run: str | None, keep_going: bool, as_json: bool) -> None:
    """Put back what a RUN changed, the last step first. Exits 1 if a step is refused. Default: the last."""
    from felix.ops.gatekeeper import Gatekeeper
    from felix.ops.logbook import is_live, stored_runs
    from felix.ops.permission import Mode
    from felix.ops.undo import undo as undo_run

    logbook, stop = _find(run, _print_event), StopSignal()
    record = logbook.record
    if is_live(record):
        raise FelixError(f"Run {record.id} is still going.")
    if not record.can_be_undone:
        lasting = "; ".join(reason for step in record.ledger for reason in step.lasting)
        others = [
            f"\nfelix undo {each.id}    # {plain(each.problem.splitlines()[0][:60])}"
            for each, _ in reversed(stored_runs(logbook.home))
            if each.can_be_undone
        ]
        raise FelixError(
            f"Run {record.id} has nothing to undo."
            + f" This cannot be: {lasting}." * bool(lasting)
            + f" These have:{''.join(others[:5])}" * bool(others)
        )
    is_whole = undo_run(logbook, Gatekeeper(logbook, Mode(), Terminal(stop), stop), keep_going=keep_going)
    rest = ", apart from what cannot be" * any(step.lasting for step in record.ledger)
    logbook.publish()
    show(
        record.model_dump(mode="json"),
        as_json,
        lambda _: f"Run {record.id} is {f'undone{rest}' if is_whole else 'not wholly undone'}.",
    )
    sys.exit(not is_whole)


@click.command()
@run_argument
@apply_option
@yes_option
@json_option
def replay(run: str | None, as_json: bool, **flags: bool) -> None:
    """Put a RUN's commands through the gate as it is now, and execute none. Default: the last."""
    from felix.ops.permission import Mode

    record = _find(run).record
    commands = record.commands + ([] if record.ledger else [step.command for step in record.plan])
    show(
        _rated(record, commands, Mode(**flags)),
        as_json,
        lambda rated: plain(_ratings(rated)) or "It ran no command.",
    )


def _find(run: str | None, on_event: Callable[[Json], None] = lambda _: None) -> Logbook:
    from felix.home.paths import Home
    from felix.ops.logbook import catch_up, find_run

    catch_up(Home.locate())
    return find_run(Home.locate(), run, on_event)


def _show_report(run: str | None, as_json: bool, *, whole: bool) -> None:
    from felix.ops.telling import report_text

    record = _find(run).record
    show(record.model_dump(mode="json"), as_json, lambda _: plain(report_text(record, whole=whole)))


def _rated(record: Record, commands: list[str], mode: Mode) -> list[dict[str, Any]]:
    from pathlib import Path

    from felix.ops.gate.shell import rate
    from felix.ops.permission import rating_text

    risks = [(command, rate(command, (Path(record.directory),))) for command in commands]
    return [
        {"command": command, "tier": str(risk.tier), "decision": mode.decide(risk), "why": rating_text(risk)}
        for command, risk in risks
    ]


def _ratings(rated: list[dict[str, Any]]) -> str:
    return "\n".join(f"$ {each['command']}\n    {each['decision']} ({each['why']})" for each in rated)


def _print_event(event: Json) -> None:
    if not event["data"].get("is_report") and (text := event_text(event)):
        click.echo(text, err=True)


COMMANDS = (fix, last, explain, undo, replay)
