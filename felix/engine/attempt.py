"""One spell of work on a ticket, from a slot's claim to the card's new state."""

import logging
import time
from typing import TYPE_CHECKING, Any

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.runs import RunStatus
from felix.domain.stops import (
    AwaitsApproval,
    Blocked,
    BlockKind,
    Interrupted,
    Paused,
    Stop,
    StopSignal,
    Waits,
    way_on,
)
from felix.domain.tickets import Activity, Purpose, Ticket
from felix.engine.adding import accept_proposals
from felix.engine.commands.settings import publish_status
from felix.engine.jobs import make_job
from felix.engine.review.publishing import log_publication, review_after_push
from felix.engine.tidy import put_away_worktree, save_work
from felix.pipeline.job import Job
from felix.pipeline.progress import Progress, Step
from felix.pipeline.redirect import take_reply
from felix.pipeline.run import run_pipeline

if TYPE_CHECKING:
    from felix.engine.engine import Engine

FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 600

logger = logging.getLogger(__name__)


class Attempt:
    def __init__(self, engine: Engine, ticket_id: int, stop: StopSignal) -> None:
        self._engine = engine
        self._stop = stop
        self._job: Job | None = None
        self._added: list[Ticket] = []
        self._saved: dict[str, Any] | None = None
        runs = engine.store.runs
        with engine.board.editing(ticket_id, "felix") as self._ticket:
            self._run = runs.of(self._ticket)
            self._run.status, self._run.ended_at = RunStatus.RUNNING, None
            runs.save(self._run)
            self._ticket.run_id = self._run.id
        self._progress = Progress.model_validate(self._run.progress)
        self._seconds_from = time.monotonic() - self._progress.seconds
        if self._ticket.guidance:
            engine.guided.add(ticket_id)
        self._log(EventKind.STARTED, "Started.", queued_at=self._ticket.queued_at)

    def carry_out(self) -> None:
        ending: Stop | None = None
        try:
            self._job = make_job(
                self._engine, self._ticket, self._progress, self._stop, self._log, self._save
            )
            run_pipeline(self._job, self._take_guidance)
        except Paused as pause:
            ending = self._unless_out_of_patience(pause)
        except Stop as stop:
            ending = stop
        except (FelixError, OSError) as error:
            ending = Blocked(BlockKind.INTERNAL, str(error))
        except Exception as error:
            logger.exception("Ticket %s met a fault in Felix", self._ticket.id)
            ending = Blocked(
                BlockKind.INTERNAL, f"Felix met a fault of its own: {type(error).__name__}: {error}"
            )
        with self._engine.board.lock:
            with self._engine.board.editing(self._ticket.id, "felix") as ticket:
                self._checkpoint(ticket)
                self._conclude(ticket, Interrupted() if ending and self._stop.is_set() else ending)
                self._engine.store.runs.save(self._run)
            for added in self._added:
                self._engine.scheduler.offer(added.id)
            if ticket.entry and ending:
                save_work(self._engine, ticket)  # So that its diff shows how far it got.
            self._engine.scheduler.reconsider()
            self._engine.journal.flush()  # Whoever has seen the card can then read the whole log.
        if self._added:
            put_away_worktree(self._engine, ticket.id)
        if isinstance(ending, Paused):
            publish_status(self._engine)
        if ending is None and not ticket.entry:
            self._engine.watcher.wake()

    def _unless_out_of_patience(self, pause: Paused) -> Stop:
        if pause.patience is None or self._progress.pauses + 1 < pause.patience:
            return pause
        self._progress.pauses = 0
        kind = BlockKind.SETUP if self._progress.step is Step.PREPARE else BlockKind.INTERNAL
        return Blocked(kind, f"{pause.reason} Felix tried {pause.patience} times.")

    def _log(self, kind: EventKind, text: str, /, **data: Any) -> None:
        self._engine.journal.add(self._ticket, kind, text, **data)

    def _save(self) -> None:
        if (state := self._progress.model_dump(exclude={"seconds"})) != self._saved:
            self._engine.journal.flush()
            with self._engine.board.editing(self._ticket.id, "felix") as ticket:
                self._store(ticket)
            self._saved = state

    def _take_guidance(self) -> None:
        """It leaves the ticket and enters the checkpoint in one transaction, so a crash cannot lose it."""
        if self._ticket.id in self._engine.guided:
            with self._engine.board.editing(self._ticket.id, "felix") as ticket:
                for text in ticket.guidance:
                    take_reply(self._progress, text)
                ticket.guidance = []
                self._store(ticket)
                self._engine.guided.discard(ticket.id)

    def _store(self, ticket: Ticket) -> None:
        self._saved = None
        self._checkpoint(ticket)
        self._engine.store.runs.save(self._run)

    def _checkpoint(self, ticket: Ticket) -> None:
        progress, run = self._progress, self._run
        progress.seconds = round(time.monotonic() - self._seconds_from, 2)
        self._bill(ticket)
        run.progress = self._engine.redact.within(progress.model_dump(mode="json"))
        ticket.stage = None if progress.step is Step.FINISHED else progress.stage
        ticket.cycle, ticket.pr_url = progress.cycle, progress.pr_url
        ticket.proof = (
            progress.evidence.proof if progress.evidence and progress.step is Step.FINISHED else None
        )
        ticket.revising = progress.revision is not None and not ticket.is_merged
        if ticket.entry:
            ticket.entry = ticket.entry.model_copy(update={"passed": progress.step is Step.FINISHED})
        elif progress.step in (Step.REPLY, Step.FINISHED) and self._job and not ticket.is_merged:
            ticket.review = review_after_push(ticket.review, self._job)
        if progress.work and self._job:
            ticket.branch, ticket.worktree = progress.work.branch, str(self._job.places.worktree)
        self._ticket.stage, self._ticket.cycle = ticket.stage or self._ticket.stage, ticket.cycle

    def _bill(self, ticket: Ticket) -> None:
        """What the run has spent since it was last stored. An entrant's ticket pays too."""
        run, (usd_before, tokens_before) = self._run, self._engine.store.runs.spending(self._run.id)
        run.cost_usd, run.unpriced_tokens = self._progress.own_spending
        if (run.cost_usd, run.unpriced_tokens) == (usd_before, tokens_before):
            return
        parent = [ticket.parent] if ticket.entry and ticket.parent else []
        with self._engine.board.editing_all(parent, "felix") as others:
            for payer in (ticket, *others):
                payer.cost_usd = round(payer.cost_usd + run.cost_usd - usd_before, 6)
                payer.unpriced_tokens += run.unpriced_tokens - tokens_before
        self._engine.store.runs.save(run)

    def _conclude(self, ticket: Ticket, ending: Stop | None) -> None:
        """A card that a person has moved meanwhile stays where they put it."""
        is_ours = ticket.activity is Activity.RUNNING
        notice = ticket.notice  # Such as where a dev server's files went, as this run began.
        self._run.ended_at = time.time()
        match ending:
            case None if ticket.entry:
                self._run.status = RunStatus.STOPPED
                self._engine.board.place(ticket, Column.DEV_COMPLETE)
                self._log(
                    EventKind.ACCEPTED, f"It has passed the checks and the review, for #{ticket.parent}."
                )
            case None:
                self._run.status = RunStatus.PUBLISHED
                assert self._job is not None
                log_publication(self._job, ticket)
                if is_ours:
                    self._engine.board.place(ticket, Column.DEV_COMPLETE)
                    ticket.notice = "\n\n".join(filter(None, [notice, self._progress.notice])) or None
            case Blocked() if is_ours:
                self._run.status = RunStatus.BLOCKED
                self._engine.board.place(ticket, Column.BLOCKED)
                ticket.notice = notice
                ticket.blocked_kind, ticket.blocked_reason = ending.kind, self._engine.redact(ending.reason)
                self._log(
                    EventKind.BLOCKED,
                    ending.reason,
                    way_on=way_on(ending.kind, revising=ticket.revising),
                    blocked_kind=ending.kind,
                )
            case Paused() if is_ours:
                self._run.status = RunStatus.PAUSED
                self._pause(ticket, ending)
            case AwaitsApproval() if is_ours:
                self._run.status = RunStatus.PAUSED
                self._await_approval(ticket)
            case Waits() if is_ours:
                self._run.status = RunStatus.PAUSED
                ticket.activity, ticket.waits_for = Activity.WAITING, ending.tickets
                ticket.pause_reason = ending.reason
                self._log(EventKind.WAITING, ending.reason, tickets=ending.tickets)
            case _:
                self._run.status = RunStatus.STOPPED
                if is_ours:
                    ticket.activity = Activity.QUEUED
                going_on = "was no part of the merge" if ticket.is_merged else "the run can go on from here"
                self._log(EventKind.STOPPED, f"Stopped. The work is kept, and {going_on}.")

    def _await_approval(self, ticket: Ticket) -> None:
        assert self._job is not None
        stage = self._progress.stage
        if ticket.guidance:
            ticket.activity = Activity.QUEUED  # It came too late for this draft.
        elif ticket.purpose is Purpose.DECOMPOSE and self._job.is_on_autopilot:
            self._log(EventKind.NOTE, "Auto-pilot accepted the tickets.")
            proposed = self._progress.gates[stage].versions[-1].tickets
            self._added = accept_proposals(self._engine, ticket, proposed, start=True)
        else:
            ticket.activity = Activity.APPROVAL
            what = f"The {stage} needs" if ticket.purpose is Purpose.BUILD else "The proposed tickets need"
            wanted = "The race is over. Pick its winner." if stage == "race" else f"{what} your approval."
            self._log(EventKind.APPROVAL, wanted)

    def _pause(self, ticket: Ticket, pause: Paused) -> None:
        seconds = pause.seconds or min(
            FIRST_PAUSE_SECONDS * 2 ** min(self._progress.pauses, 10), LONGEST_PAUSE_SECONDS
        )
        self._progress.pauses += 1
        self._checkpoint(ticket)
        ticket.activity, ticket.paused_until = Activity.PAUSED, time.time() + seconds
        ticket.pause_reason = self._engine.redact(pause.reason)
        if pause.whole_queue:
            self._engine.scheduler.hold_queue(ticket.paused_until)
        self._log(EventKind.PAUSED, pause.reason, until=ticket.paused_until)
