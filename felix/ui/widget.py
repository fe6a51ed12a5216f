"""The board and its parts as anywidgets: named commands down, changes up, and nothing without the key."""

import threading
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

import anywidget
import marimo
import traitlets
from pydantic import ValidationError
from pydantic_core import to_json

from felix.client.connection import Connection
from felix.client.shared import board_connection, reading_connection
from felix.domain.errors import FelixError
from felix.home.keys import access_key, is_access_key
from felix.home.shipped import shipped
from felix.store.tickets import CARD_FIELDS
from felix.ui.link import announce_under_marimo, redeem
from felix.ui.page_commands import PAGE_COMMANDS

STATIC = Path(__file__).parent / "static"


class FelixWidget(anywidget.AnyWidget):
    """Only a served app asks for the key. Whoever has an editor or Jupyter open can run code already."""

    _esm = (STATIC / "board.js").read_text(encoding="utf-8")
    view = traitlets.Unicode().tag(sync=True)
    # Outside marimo, the widget makes a shadow root of its own for these, so that they reach nothing else.
    styles = traitlets.Unicode().tag(sync=True)
    is_served = traitlets.Bool().tag(sync=True)

    def __init__(self, connection: Connection, **traits: Any) -> None:
        self._is_served = marimo.app_meta().mode == "run"
        css = (STATIC / "board.css").read_text(encoding="utf-8")
        if marimo.running_in_notebook():
            self._css = css
        else:
            traits["styles"] = shipped("felix.css").read_text(encoding="utf-8") + css
        super().__init__(is_served=self._is_served, **traits)
        self._connection = connection
        self._key = access_key(connection.home)
        self._subscriptions = 0
        self._subscribed = threading.Event()
        self.on_msg(self._on_message)
        if self._is_served:
            announce_under_marimo(connection.home)

    @property
    def is_open(self) -> bool:
        """Anyone can set a trait, so cells must read this."""
        return not self._is_served or self._subscriptions > 0

    def _follow_changes(self) -> None:
        marimo.Thread(target=self._forward_changes, name="felix-tab", daemon=True).start()

    def _on_message(self, _widget: object, message: Any, _buffers: object) -> None:
        if not isinstance(message, dict):
            return
        command, arguments = str(message.get("command")), message.get("arguments", {})

        def reply(**content: object) -> None:
            self.send({"id": message.get("id"), **content})

        def answer() -> None:
            try:
                call = PAGE_COMMANDS.get(command) or partial(self._connection.call, command)
                reply(result=call(**arguments))
            except (FelixError, ValidationError) as error:
                reply(error=str(error))

        if command == "redeem":
            reply(result=self._key if redeem(arguments.get("code")) else None)
        elif self._is_served and not is_access_key(self._key, message.get("key")):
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
        thread = cast(marimo.Thread, threading.current_thread())

        def is_wanted() -> bool:
            return not thread.should_exit and self.comm is not None and self._subscriptions <= subscription

        # The first snapshot is taken while the browser is still loading, and sent once it shows the key.
        for text in map(_packed, self._connection.changes(is_wanted)):
            while not self._subscribed.wait(1):
                if thread.should_exit or self.comm is None:
                    return False
            self.send({"changes": text})
        return self._subscriptions > subscription


class BoardWidget(FelixWidget):
    """The whole board. The process that shows it runs the queue, unless another does already."""

    # Set by the browser while the Sessions screen is open, for cells to depend on.
    selected_ticket = traitlets.Int(None, allow_none=True).tag(sync=True)
    last_event_id = traitlets.Int(0).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(board_connection(), view="board")
        self._follow_changes()

    @property
    def watched_ticket(self) -> int | None:
        return self.selected_ticket if self.is_open else None


class RunWidget(FelixWidget):
    """A run's timeline and stream, live or finished; or several runs', side by side."""

    runs: "traitlets.List[list[int]]" = traitlets.List().tag(sync=True)
    last_event_id = traitlets.Int(0).tag(sync=True)

    def __init__(self, *run_ids: int) -> None:
        connection = reading_connection()
        runs = [[run_id, connection.call("show_run", id=run_id)["ticket_id"]] for run_id in run_ids]
        super().__init__(connection, view="runs", runs=runs)
        self._follow_changes()


class Gate(FelixWidget):
    """Asks for the key, and then shows nothing. The other cells wait for `is_open`."""

    opened = traitlets.Bool().tag(sync=True)  # Only so that they run again.

    def __init__(self) -> None:
        super().__init__(reading_connection(), view="gate")


def _packed(batch: list[dict[str, Any]]) -> str:
    """As one string, which marimo passes on without walking it, and with each card as a bare row."""
    packed = [
        change | {"cards": [CARD_FIELDS, *map(itemgetter(*CARD_FIELDS), change["cards"])]}
        if "cards" in change
        else change
        for change in batch
    ]
    return to_json(packed).decode()
