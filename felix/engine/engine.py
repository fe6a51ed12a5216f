"""The one owner of the database, the queue and the pool."""

import importlib
import logging
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from felix.domain.errors import FelixError, Forbidden
from felix.domain.redaction import Redactor
from felix.domain.stops import StopSignal
from felix.domain.tickets import Activity
from felix.engine.acting import caller
from felix.engine.board import Board
from felix.engine.feed import Feed
from felix.engine.journal import Journal
from felix.engine.notifying import Notifier
from felix.engine.scheduler import Scheduler
from felix.engine.undoing import Undoing
from felix.engine.watcher import Watcher
from felix.engine.workbench import Workbench
from felix.home.keys import Keys, every_key
from felix.home.paths import Home
from felix.home.people import People
from felix.store.store import Store

WARM_UP_DELAY_SECONDS = 1  # Lets the first page load first.

logger = logging.getLogger(__name__)


class Engine:
    """The pipeline's libraries take a second to import, so a call that only reads never loads them."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.keys = Keys(home)
        self.people = People(home)
        self.redact = Redactor()
        self.redact.learn(*every_key(home))
        self.closing = StopSignal()
        self.on_close = ExitStack()
        self.store = Store(home.database)
        self.feed = Feed()
        self.journal = Journal(self.store, self.feed, self.redact)
        self.notifier = Notifier(self)
        self.board = Board(self.store, self.feed, self.notifier.tell_of)
        self.undoing = Undoing(self)
        self.workbench = Workbench()
        self.scheduler = Scheduler(self.store, self.board, self._work_on)
        self.watcher = Watcher(self)
        self.guided: set[int] = set()  # Tickets with guidance, for their runs to notice without a query.
        self._has_sandbox = False
        self._tidying = threading.Lock()
        self._requeue_interrupted()

    def start(self, *, whole_queue: bool) -> None:
        self.scheduler.start(whole_queue=whole_queue)
        if whole_queue:
            self.watcher.start()
        threading.Thread(target=self._warm_up, name="felix-warm-up", daemon=True).start()

    def call(self, key: str, name: str, arguments: Mapping[str, Any]) -> Any:
        from felix.engine.commands.table import dispatch

        caller = self.people.identify(key)
        try:
            return dispatch(self, caller, name, arguments)
        except Forbidden:
            raise
        except (FelixError, OSError) as error:
            raise FelixError(self.redact(str(error))) from error

    def signature(self) -> str:
        """How the caller signs what they write. Someone who works alone needs no name."""
        return caller().name if self.people.all() else "you"

    def close(self) -> None:
        self.closing.set()
        self.store.history.close()
        self.scheduler.close()
        self.watcher.close()
        with self._tidying:
            self.workbench.close()
        self.notifier.close()
        self.on_close.close()
        self.feed.close()
        try:
            self.journal.close()
        finally:
            self.store.database.close()

    def sandbox_problem(self) -> str | None:
        """Asked again for as long as there is one, so that installing bubblewrap needs no restart."""
        from felix.sandbox.sandbox import sandbox_problem

        problem = None if self._has_sandbox else sandbox_problem()
        self._has_sandbox = problem is None
        return problem

    def _requeue_interrupted(self) -> None:
        for ticket in self.store.tickets.left_over():
            with self.board.editing(ticket.id, "felix") as interrupted:
                interrupted.dev_url = None
                if interrupted.activity is Activity.RUNNING:
                    interrupted.activity = Activity.QUEUED

    def _work_on(self, ticket_id: int, stop: StopSignal) -> None:
        from felix.engine.attempt import Attempt

        self.workbench.stop_dev_server(ticket_id)  # It could change files under the checks.
        Attempt(self, ticket_id, stop).carry_out()

    def _warm_up(self) -> None:
        """Finish any clean-up that a crash cut short, and load the pipeline before the first drop."""
        if self.closing.wait(WARM_UP_DELAY_SECONDS):
            return
        importlib.import_module("felix.engine.attempt")
        importlib.import_module("felix.agents.claude.runtime")
        from felix.agents.transcripts import forget_old
        from felix.engine.tidy import tidy_if_done

        forget_old(self.home)
        with self._tidying:
            for ticket in [] if self.closing.is_set() else self.store.tickets.with_worktree():
                if self.closing.is_set():
                    return
                try:
                    tidy_if_done(self, ticket.id)
                except (FelixError, OSError) as error:
                    logger.warning("The worktree of ticket %s could not be removed: %s", ticket.id, error)
