"""A project's dev server in one ticket's worktree and sandbox, on a port of its own."""

import math
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.stops import Interrupted, StopSignal
from felix.domain.text import last_lines, some
from felix.domain.tickets import Ticket
from felix.engine.places import existing_worktree, sandbox_of
from felix.engine.steering import editing_progress
from felix.pipeline.provision import place_of_copy
from felix.proof.detect.dev import FILE_SERVER, dev_command
from felix.sandbox.inbound import Inbound

if TYPE_CHECKING:
    from felix.engine.engine import Engine

STARTING_SECONDS = 120


class DevServer:
    def __init__(self, engine: Engine, ticket: Ticket) -> None:
        """The caller must be holding the ticket."""
        self._engine, self._ticket = engine, ticket
        self._worktree = existing_worktree(engine, ticket)
        self._worktree.recover()
        self._since: str | None = None
        self._leftovers: set[str] = set()
        self._edited: set[str] = set()
        self._minding = threading.RLock()
        if not ticket.taken_by:
            self.mind_leftovers()
        self._command = engine.store.projects.get(ticket.project).dev or dev_command(self._worktree.path)
        if not self._command:
            raise FelixError(
                f"{ticket.project} has no dev server. Give its command in the project's setup, or with "
                "`felix project edit NAME --dev CMD`."
            )
        self._stop = StopSignal()
        self._sandbox = sandbox_of(engine, ticket, self._stop)
        if not self._sandbox.confined and not engine.store.settings().allow_unsandboxed:
            raise FelixError(f"There is no sandbox to run it in. {engine.sandbox_problem()}")
        self._inbound = Inbound(is_private=self._sandbox.has_own_loopback)
        self._failure: str | None = None
        self._thread = threading.Thread(target=self._run, name="felix-dev-server", daemon=True)
        engine.workbench.dev_servers[ticket.id] = self
        self._thread.start()

    def await_listening(self) -> Ticket:
        deadline = time.monotonic() + STARTING_SECONDS
        while not (connection := self._inbound.dial()):
            if not self._thread.is_alive() or time.monotonic() > deadline:
                is_late = self._thread.is_alive()
                self.stop()
                late = (
                    f"`{self._command}` did not listen on $PORT within {STARTING_SECONDS} s, and was stopped."
                )
                raise FelixError(late if is_late else self._failure or "The dev server was stopped.")
            time.sleep(0.05)
        connection.close()
        with self._engine.board.editing(self._ticket.id, "felix") as ticket:
            if self._engine.workbench.dev_servers.get(ticket.id) is self:
                ticket.dev_url = f"http://localhost:{self._inbound.port}/"
        return ticket

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def mind_leftovers(self) -> None:
        """From now on, a new file that git does not ignore is the server's, and not a person's."""
        with self._minding:
            self._since = self._worktree.snapshot()

    def stop_minding(self) -> None:
        with self._minding:
            if self._since:
                for change in self._worktree.clone.changes(self._since, self._worktree.snapshot()):
                    (self._leftovers if change.status == "A" else self._edited).add(change.path)
            self._since = None

    def _run(self) -> None:
        engine, notes = self._engine, []
        try:
            with closing(self._inbound), suppress(Interrupted):
                # A plain file server has no use for a copied .env, and would hand it to anyone.
                copies = self._sandbox.grants.copies if self._command == FILE_SERVER else []
                hidden = [place_of_copy(Path(each)) for each in copies]
                ended = self._sandbox.run(
                    self._command, by="dev", timeout=math.inf, inbound=self._inbound, hidden=hidden
                )
                ending = f"The dev server (`{self._command}`) {ended.ending}."
                self._failure = engine.redact(f"{ending}\n\n{last_lines(ended.output)}".strip())
            notes = [*filter(None, [self._failure, self._set_aside_leftovers(), self._disclose_edits()])]
        except (FelixError, OSError) as error:
            self._failure = str(error)
        finally:
            with engine.board.editing(self._ticket.id, "felix") as ticket:
                del engine.workbench.dev_servers[ticket.id]
                if ticket.dev_url and notes:
                    ticket.notice = "\n\n".join(notes)
                ticket.dev_url = None

    def _set_aside_leftovers(self) -> str | None:
        self.stop_minding()
        places = self._worktree.places
        if not (found := sorted(path for path in self._leftovers if (places.worktree / path).is_file())):
            return None
        kept = places.set_aside(found)
        note = (
            f"These appeared while the dev server ran, so they were moved to {kept} and kept "
            f"out of the change: {some(found)}. To add files by hand, take over first."
        )
        self._engine.journal.add(self._ticket, EventKind.NOTE, note)
        return note

    def _disclose_edits(self) -> str | None:
        """They stay, as a person's editor may have made them."""
        if not self._edited:
            return None
        with (
            self._engine.board.editing(self._ticket.id, "felix") as ticket,
            editing_progress(self._engine.store.runs, ticket) as progress,
        ):
            progress.beside_dev_server = sorted({*progress.beside_dev_server, *self._edited})
        return (
            "These changed while the dev server ran, and are now part of the work: "
            f"{some(sorted(self._edited))}."
        )
