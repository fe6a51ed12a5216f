import json
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Self

from felix.client.address import Address, address_of
from felix.client.remote import NotDelivered, OwnerLeft, post
from felix.domain.errors import FelixError, Forbidden, Locked
from felix.home.keys import access_key
from felix.home.ownership import Ownership
from felix.home.paths import Home

if TYPE_CHECKING:
    from felix.engine.engine import Engine

PATIENCE_SECONDS = 60
# How the names of commands begin that are safe to ask of the next owner again.
READING = ("show_", "list_", "count_", "query_", "search_", "summarise_", "export_", "events", "status")
TAKEOVER_POLL_SECONDS = 0.25


class Duty(Enum):
    """What a process does when it finds that nobody owns the database."""

    VISITOR = auto()  # Opens it for one call.
    HOST = auto()  # Keeps it and serves others, during one long command.
    RUNNER = auto()  # Also runs the tickets that are started through it.
    BOARD = auto()  # Runs the whole queue.


class Connection:
    """`call` runs a command here, in the owner or on a remote board, and returns its JSON result."""

    def __init__(self, home: Home, duty: Duty = Duty.VISITOR, address: Address | None = None) -> None:
        self.home = home
        self._origin, self._key = address or Address()
        self.is_remote = self._origin is not None
        duty = Duty.VISITOR if self.is_remote else duty
        self.engine: Engine | None = None
        self._duty = duty
        self._owned = ExitStack()
        self._claiming = threading.Lock()
        self._closed = threading.Event()
        if duty is not Duty.VISITOR and not self._take_over() and duty is Duty.BOARD:
            threading.Thread(target=self._await_takeover, name="felix-takeover", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Checkpoint and stop whatever this process is running, and give up the database."""
        with self._claiming:
            self._closed.set()
            self._owned.close()

    @property
    def key(self) -> str:
        return self._key or access_key(self.home)

    def call(self, name: str, /, **arguments: Any) -> Any:
        return self.call_with(self.key, name, arguments)

    def call_with(self, key: str, name: str, arguments: Mapping[str, Any]) -> Any:
        """For a door that passes on its visitor's key."""
        try:
            json.dumps(arguments, ensure_ascii=False, default=str).encode()
        except UnicodeEncodeError:
            raise FelixError("The text holds bytes that are not valid UTF-8.") from None
        only_reads = name.startswith(READING)
        if self._origin:
            return _call_remote(self._origin, key, name, arguments, only_reads=only_reads)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if self._closed.is_set():
                raise FelixError("Felix is shutting down.")
            if self._duty is not Duty.VISITOR and self._take_over() and self.engine:
                return self.engine.call(key, name, arguments)
            ownership = Ownership(self.home)
            if self._duty is Duty.VISITOR and ownership.claim():
                try:
                    return self._visit(key, name, arguments)
                finally:
                    ownership.release()
            try:
                if port := ownership.owner_port():
                    return post(f"http://127.0.0.1:{port}", key, name, arguments, only_reads=only_reads)
            except NotDelivered:
                pass
            except OwnerLeft:
                if not only_reads:
                    raise
            time.sleep(0.02)
        raise FelixError(f"Another process holds the database in {self.home.data} and does not answer.")

    def changes(
        self, wanted: Callable[[], bool] = lambda: True, *, compact: bool = False
    ) -> Iterator[list[dict[str, Any]]]:
        """Batches of changes, the first a snapshot. After a gap or a new owner, another snapshot follows."""
        epoch, number = None, 0
        while wanted() and not self._closed.is_set():
            try:
                if epoch is None:
                    batch = [self.call("snapshot", compact=compact)]
                    epoch, number = batch[0]["epoch"], batch[0]["number"]
                    yield batch
                elif (
                    self._duty is Duty.VISITOR
                    and not self.is_remote
                    and not Ownership(self.home).owner_port()
                ):
                    self._closed.wait(TAKEOVER_POLL_SECONDS)  # With no owner, nothing runs.
                elif (batch := self.call("watch", epoch=epoch, after=number)) is None:
                    epoch = None
                elif batch:
                    number += len(batch)
                    yield batch
            except OwnerLeft:
                epoch = None
            except Locked, Forbidden:
                raise
            except FelixError:
                if epoch is None and not self._closed.is_set():
                    raise
                epoch = None

    def _visit(self, key: str, name: str, arguments: Mapping[str, Any]) -> Any:
        from felix.engine.engine import Engine

        with closing(Engine(self.home)) as engine:
            result = engine.call(key, name, arguments)
        if isinstance(result, dict) and result.get("activity") == "queued" and not result["taken_by"]:
            ticket = result["id"]
            message = (
                f"Ticket {ticket} is queued, but nothing is running it. Start `felix` or `felix ticket "
                f"run {ticket}`."
            )
            warnings.warn(message, stacklevel=3)
        return result

    def _take_over(self) -> bool:
        with self._claiming:
            if self.engine or self._closed.is_set():
                return True
            ownership = Ownership(self.home)
            if not ownership.claim():
                return False
            from felix.engine.engine import Engine
            from felix.server.api import ApiServer

            with ExitStack() as owned:
                owned.callback(ownership.release)
                serving = owned.enter_context(ExitStack())
                engine = owned.enter_context(closing(Engine(self.home)))
                ownership.announce(serving.enter_context(closing(ApiServer(engine))).port)
                if self._duty is not Duty.HOST:
                    engine.start(whole_queue=self._duty is Duty.BOARD)
                self.engine, self._owned = engine, owned.pop_all()
            return True

    def _await_takeover(self) -> None:
        while not self._closed.wait(TAKEOVER_POLL_SECONDS) and not self._take_over():
            pass


def connect(duty: Duty = Duty.VISITOR) -> Connection:
    """To the board that FELIX_URL names, or else to this machine's."""
    return Connection(Home.locate(), duty, address_of())


def _call_remote(origin: str, key: str, name: str, arguments: Mapping[str, Any], *, only_reads: bool) -> Any:
    try:
        return post(origin, key, name, arguments, only_reads=only_reads)
    except NotDelivered as error:
        raise FelixError(f"The board at {origin} could not be reached: {error}") from error
