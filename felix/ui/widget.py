"""The board as an anywidget: named commands down, changes up, and nothing at all without the key."""

import threading
from operator import itemgetter
from pathlib import Path
from typing import Any

import anywidget
import marimo
import traitlets
from pydantic_core import to_json

from felix.client.connection import Connection
from felix.domain.errors import FelixError
from felix.home.keys import access_key, is_access_key
from felix.store.tickets import CARD_FIELDS
from felix.ui.link import redeem

STATIC = Path(__file__).parent / "static"


class BoardWidget(anywidget.AnyWidget):
    _esm = (STATIC / "board.js").read_text(encoding="utf-8")
    _css = (STATIC / "board.css").read_text(encoding="utf-8")

    # Set by the browser while the Sessions screen is open, for cells to depend on.
    selected_ticket = traitlets.Int(None, allow_none=True).tag(sync=True)
    last_event_id = traitlets.Int(0).tag(sync=True)

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._key = access_key(connection.home)
        self._subscriptions = 0
        self._subscribed = threading.Event()
        self.on_msg(self._on_message)
        marimo.Thread(target=self._forward_changes, name="felix-tab", daemon=True).start()

    @property
    def watched_ticket(self) -> int | None:
        """Anyone can set a trait, so cells must read this one."""
        return self.selected_ticket if self._subscriptions else None

    def _on_message(self, _widget: object, message: Any, _buffers: object) -> None:
        if not isinstance(message, dict):
            return
        command, arguments = str(message.get("command")), message.get("arguments", {})

        def reply(**content: object) -> None:
            self.send({"id": message.get("id"), **content})

        def answer() -> None:
            try:
                reply(result=self._connection.call(command, **arguments))
            except FelixError as error:
                reply(error=str(error))

        if command == "redeem":
            reply(result=self._key if redeem(arguments.get("code")) else None)
        elif not is_access_key(self._key, message.get("key")):
            reply(error="That is not this board's key.", locked=True)
        elif command == "subscribe":
            self._subscriptions += 1
            self._subscribed.set()
            reply(result=None)
        elif command == "ping":
            reply(result=None)
        else:
            # A clone or a key check must not hold up the tab's other commands.
            threading.Thread(target=answer, name="felix-command", daemon=True).start()

    def _forward_changes(self) -> None:
        while self._forward_to(self._subscriptions or 1):
            pass

    def _forward_to(self, subscription: int) -> bool:
        """True if the view has subscribed anew: it has been redrawn, and needs a new snapshot."""
        thread = marimo.current_thread()

        def is_wanted() -> bool:
            return not thread.should_exit and self._subscriptions <= subscription

        # The first snapshot is taken while the browser is still loading, and sent once it shows the key.
        for text in map(_packed, self._connection.changes(is_wanted)):
            while not self._subscribed.wait(1):
                if thread.should_exit:
                    return False
            self.send({"changes": text})
        return self._subscriptions > subscription


def _packed(batch: list[dict[str, Any]]) -> str:
    """As one string, which marimo passes on without walking it, and with each card as a bare row."""
    packed = [
        change | {"cards": [CARD_FIELDS, *map(itemgetter(*CARD_FIELDS), change["cards"])]}
        if "cards" in change
        else change
        for change in batch
    ]
    return to_json(packed).decode()
