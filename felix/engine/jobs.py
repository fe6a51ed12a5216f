"""Give the pipeline what it needs from the engine."""

import math
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

from felix.agents.claude.runtime import ClaudeRuntime
from felix.domain.events import Log
from felix.domain.stops import Blocked, BlockKind, Paused, StopSignal
from felix.domain.tickets import Ticket
from felix.engine.desk import TicketDesk
from felix.engine.lessons import ProjectLessons
from felix.engine.scheduler import SLOTS
from felix.pipeline.job import Job
from felix.pipeline.progress import Progress

if TYPE_CHECKING:
    from felix.engine.engine import Engine

SMALLEST_SHARE_USD = 0.25


def make_job(
    engine: "Engine", ticket: Ticket, progress: Progress, stop: StopSignal, log: Log, save: Callable[[], None]
) -> Job:
    settings, problem = engine.store.settings(), engine.sandbox_problem()
    if problem and not settings.allow_unsandboxed:
        raise Blocked(BlockKind.SETUP, f"There is no sandbox to run commands in. {problem}")

    def runtime() -> ClaudeRuntime:
        if settings.use_cli_login:
            return ClaudeRuntime(engine.home, key=None)
        if not (key := engine.keys.get("anthropic")):
            reason = "There is no Anthropic API key. Add one in Settings, or with `felix keys set anthropic`."
            raise Blocked(BlockKind.MODEL, reason)
        return ClaudeRuntime(engine.home, key)

    return Job(
        home=engine.home,
        ticket=ticket,
        project=engine.store.projects.get(ticket.project),
        progress=progress,
        settings=settings,
        runtime=runtime,
        allowance=lambda: _allowance(engine, progress),
        github_token=engine.keys.get("github"),
        confined=problem is None,
        redact=engine.redact,
        baselines=engine.store.baselines,
        lessons=ProjectLessons(engine, ticket.project),
        desk=TicketDesk(engine, ticket),
        stop=stop,
        log=log,
        store_progress=save,
    )


def _allowance(engine: "Engine", progress: Progress) -> float:
    settings = engine.store.settings()
    spent = progress.cost_usd - progress.cap_counts_from
    if spent >= settings.ticket_cap_usd:
        progress.cap_counts_from = progress.cost_usd
        reason = (
            f"The run has spent ${spent:.2f}, and the cap for a ticket is ${settings.ticket_cap_usd:.2f}."
        )
        raise Blocked(BlockKind.CAP, reason)

    now = datetime.now()
    midnight = datetime.combine(now.date(), time())
    engine.journal.flush()
    left_today = settings.day_cap_usd - engine.store.events.cost_since(midnight.timestamp())
    if left_today <= 0:
        seconds = math.ceil((midnight + timedelta(days=1)).timestamp() - now.timestamp())
        raise Paused(
            f"Today's cap of ${settings.day_cap_usd:.2f} is spent. Raise it in Settings to go on now.",
            seconds,
        )
    # Other runs are spending too, and Felix learns how much only when their turns end.
    share = min(left_today, max(left_today / SLOTS, SMALLEST_SHARE_USD))
    return min(settings.ticket_cap_usd - spent, share)
