"""One page's conversation with Felix: commands down, replies and changes up, and nothing without a key."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from felix.client.connection import Connection
from felix.domain.errors import FelixError, Locked
from felix.domain.people import Caller
from felix.home.keys import access_key
from felix.home.people import People
from felix.ui.link import redeem
from felix.ui.page_commands import PAGE_COMMANDS

MOST_FOLLOWED = 20


class Channel:
    def __init__(
        self, connection: Connection, send: Callable[[dict[str, Any]], None], *, asks_for_key: bool
    ) -> None:
        self._connection = connection
        self._people = People(connection.home)
        self._send = send
        self._asks_for_key = asks_for_key
        self._subscriptions = 0
        self._followed: deque[object] = deque(maxlen=MOST_FOLLOWED)  # The tickets whose logs it has read.
        self.subscribed = threading.Event()
        self.key = "" if asks_for_key else connection.key  # The one that it subscribed with.

    @property
    def is_open(self) -> bool:
        return self._is_known(self.key)

    def receive(self, message: object) -> None:
        if not isinstance(message, dict) or not isinstance(arguments := message.get("arguments", {}), dict):
            return
        command = str(message.get("command"))
        key = str(message.get("key")) if self._asks_for_key else self.key

        def reply(find: Callable[[], object]) -> None:
            try:
                self._send({"id": message.get("id"), "result": find()})
            except (FelixError, ValidationError) as error:
                self._send(
                    {"id": message.get("id"), "error": str(error), "locked": isinstance(error, Locked)}
                )

        def carry_out() -> object:
            if command in PAGE_COMMANDS:
                return PAGE_COMMANDS[command](**arguments)
            return self._connection.call_with(key, command, arguments)

        if command == "redeem":
            reply(lambda: access_key(self._connection.home) if redeem(arguments.get("code")) else None)
        elif not self._is_known(key) or command == "ping":
            reply(lambda: self._identify(key)._asdict())
        elif command == "subscribe":
            self.key, self._subscriptions = key, self._subscriptions + 1
            reply(lambda: self._identify(key)._asdict())
            self.subscribed.set()
        else:
            if command == "events" and arguments.get("ticket_id") not in self._followed:
                self._followed.append(arguments.get("ticket_id"))
            # A clone or a key check must not hold up the page's other commands.
            threading.Thread(target=reply, args=(carry_out,), name="felix-command", daemon=True).start()

    def forward_changes(self, is_connected: Callable[[], bool]) -> None:
        """A page that subscribes anew has been redrawn, and gets a new snapshot."""
        while is_connected() and self._forward_to(self._subscriptions or 1, is_connected):
            pass

    def _forward_to(self, subscription: int, is_connected: Callable[[], bool]) -> bool:
        changes = self._connection.changes(
            lambda: is_connected() and self._subscriptions <= subscription, compact=True
        )
        # The first snapshot is taken while the browser is still loading, and sent once it shows a key.
        for batch in filter(None, map(self._of_interest, changes)):
            if self.subscribed.is_set() and not self.is_open:
                self.subscribed.clear()
                self._send({"locked": True})
            while not self.subscribed.wait(1):
                if not is_connected():
                    return False
            # As text, which marimo passes on without walking it.
            rows = batch[0].pop("cards") if batch[0]["type"] == "snapshot" else None
            self._send({"changes": to_json(batch).decode(), "rows": rows})
        return self._subscriptions > subscription

    def _of_interest(self, batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A card does not show output, so only a page that reads the log hears of each piece."""
        return [
            each
            for each in batch
            if each["type"] != "events" or each["is_step"] or each["ticket_id"] in self._followed
        ]

    def _identify(self, key: str) -> Caller:
        if self._asks_for_key:
            return self._people.identify(key)
        return Caller(**self._connection.call("show_me"))

    def _is_known(self, key: str) -> bool:
        try:
            return not self._asks_for_key or bool(self._people.identify(key))
        except Locked:
            return False
