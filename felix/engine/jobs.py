"""Give the pipeline what it needs from the engine."""

import math
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

from felix.agents.claude.runtime import ClaudeRuntime
from felix.domain.events import Log
from felix.domain.review import Comment
from felix.domain.stops import Blocked, BlockKind, Collides, Paused, StopSignal
from felix.domain.text import some
from felix.domain.tickets import Ticket, overlap
from felix.engine.lessons import ProjectLessons
from felix.engine.review.comments import changing_comments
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
        if not (key := engine.keys.get("anthropic")):
            reason = "There is no Anthropic API key. Add one in Settings, or with `felix keys set anthropic`."
            raise Blocked(BlockKind.MODEL, reason)
        return ClaudeRuntime(engine.home, key, settings.model)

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
        claim_files=lambda paths: _claim_files(engine, ticket.id, paths, anyway=progress.may_collide),
        answer_on_board=lambda comment: _answer_on_board(engine, ticket.id, comment),
        has_guidance=lambda: ticket.id in engine.guided,
        stop=stop,
        log=log,
        store_progress=save,
    )


def _claim_files(engine: "Engine", ticket_id: int, paths: list[str], *, anyway: bool) -> None:
    """A ticket that waits holds nothing, so no two can wait for each other."""
    with engine.board.editing(ticket_id, "felix") as ticket:
        shared = {
            other.id: overlap(paths, other.touches)
            for other in engine.scheduler.holders(engine.store.tickets.active())
            if other.project == ticket.project and other.id != ticket_id and not ticket.touches and not anyway
        }
        if others := [other for other, found in shared.items() if found]:
            files = some(sorted({path for found in shared.values() for path in found}), 4)
            names = some([f"#{other}" for other in others])
            verb = "is" if len(others) == 1 else "are"
            raise Collides(f"Waits for {names}, which {verb} changing {files}.", others)
        ticket.touches = paths


def _answer_on_board(engine: "Engine", ticket_id: int, answer: Comment) -> None:
    with engine.board.editing(ticket_id, "felix") as ticket, changing_comments(engine, ticket) as comments:
        comments.setdefault(answer.id, answer)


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
