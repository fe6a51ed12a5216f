"""Give the pipeline what it needs from the engine."""

import math
from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial
from typing import TYPE_CHECKING

from felix.agents.runtimes import runtime_named
from felix.domain import text
from felix.domain.events import Log
from felix.domain.settings import Settings
from felix.domain.spending import Budget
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
SMALLEST_SHARE_TOKENS = 50_000


def make_job(
    engine: Engine, ticket: Ticket, progress: Progress, stop: StopSignal, log: Log, save: Callable[[], None]
) -> Job:
    settings, problem = engine.store.settings(), engine.sandbox_problem()
    if problem and not settings.allow_unsandboxed:
        raise Blocked(BlockKind.SETUP, f"There is no sandbox to run commands in. {problem}")

    return Job(
        home=engine.home,
        ticket=ticket,
        project=engine.store.projects.get(ticket.project),
        progress=progress,
        settings=settings,
        runtime=lambda name: runtime_named(name, engine.home, engine.keys, settings),
        allowance=partial(_allowance, engine),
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


def _allowance(engine: Engine, progress: Progress) -> Budget:
    settings, share_of_cap = engine.store.settings(), progress.share_of_cap
    whose = "a ticket" if share_of_cap == 1 else "its part of the race"
    spent, cap = progress.cost_usd - progress.cap_counts_from, settings.ticket_cap_usd * share_of_cap
    if spent >= cap:
        progress.cap_counts_from = progress.cost_usd
        raise Blocked(
            BlockKind.CAP, f"The run has spent ${spent:.2f}, and the cap for {whose} is ${cap:.2f}."
        )
    used = progress.unpriced_tokens - progress.token_cap_counts_from
    if used >= (token_cap := math.ceil(settings.ticket_cap_tokens * share_of_cap)):
        progress.token_cap_counts_from = progress.unpriced_tokens
        reason = (
            f"The run has used {used:,} tokens at an unknown price, and the cap for {whose} is {token_cap:,}."
        )
        raise Blocked(BlockKind.CAP, reason)

    usd_today, tokens_today = _share_of_today(engine, settings)
    return Budget(min(cap - spent, usd_today), min(token_cap - used, tokens_today), settings.prices)


def _share_of_today(engine: Engine, settings: Settings) -> tuple[float, int]:
    """Other runs are spending too, and Felix learns how much only when their turns end."""
    now = datetime.now()
    midnight = datetime.combine(now.date(), time())
    engine.journal.flush()
    spent, used = engine.store.events.spent_since(midnight.timestamp())
    usd, tokens = settings.day_cap_usd - spent, settings.day_cap_tokens - used
    if usd <= 0 or tokens <= 0:
        cap = f"${settings.day_cap_usd:.2f}" if usd <= 0 else text.spent(0, settings.day_cap_tokens)
        seconds = math.ceil((midnight + timedelta(days=1)).timestamp() - now.timestamp())
        raise Paused(f"Today's cap of {cap} is spent. Raise it in Settings to go on now.", seconds)
    usd_share = min(usd, max(usd / SLOTS, SMALLEST_SHARE_USD))
    token_share = min(tokens, max(tokens // SLOTS, SMALLEST_SHARE_TOKENS))
    return usd_share, token_share
