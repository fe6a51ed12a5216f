"""The board and its parts as anywidgets."""

import functools
import threading
import time
from typing import Any

import anywidget
import marimo
import traitlets

from felix.client.connection import Connection
from felix.client.shared import board_connection, read_only_while, reading_connection
from felix.home.shipped import shipped
from felix.ui.channel import Channel
from felix.ui.files import BOARD_SCRIPT, STATIC
from felix.ui.link import announce_under_marimo
from felix.ui.memory import give_back
from felix.ui.neighbours import serves_all

SWEEP_SECONDS = 5


class FelixWidget(anywidget.AnyWidget):
    """Only a served app asks for the key. Whoever has an editor or Jupyter open can run code already."""

    view = traitlets.Unicode().tag(sync=True)
    # Outside marimo, the widget makes a shadow root of its own for these, so that they reach nothing else.
    styles = traitlets.Unicode().tag(sync=True)
    is_served = traitlets.Bool().tag(sync=True)

    def __init__(self, connection: Connection, **traits: Any) -> None:
        self._is_served = marimo.app_meta().mode == "run"
        # marimo gives a script a new address for each visit, so no browser could cache it.
        self._esm = (
            f'export {{ default }} from "{BOARD_SCRIPT}";'
            if serves_all.is_set()
            else (STATIC / "board.js").read_text(encoding="utf-8")
        )
        css = (STATIC / "board.css").read_text(encoding="utf-8")
        if marimo.running_in_notebook():
            self._css = css
        else:
            traits["styles"] = shipped("felix.css").read_text(encoding="utf-8") + css
        super().__init__(is_served=self._is_served, **traits)
        self._session = threading.current_thread()
        self._channel = Channel(connection, self.send, asks_for_key=self._is_served)
        self.on_msg(lambda _widget, message, _buffers: self._channel.receive(message))
        if self._is_served:
            announce_under_marimo(connection.home)
            _served.add(self)
            _start_sweeping()

    @property
    def is_open(self) -> bool:
        """Anyone can set a trait, so cells must read this."""
        return self._channel.is_open

    @property
    def visitor_key(self) -> str:
        return self._channel.key

    def _follow_changes(self) -> None:
        if serves_all.is_set():
            return  # The page follows them over a socket of its own.

        def is_connected() -> bool:
            # marimo sets `should_exit` when a cell is rerun, and not when its tab has gone.
            return not thread.should_exit and self.comm is not None and self._session.is_alive()

        thread = marimo.Thread(
            target=self._channel.forward_changes, args=(is_connected,), name="felix-tab", daemon=True
        )
        thread.start()


_served: set[FelixWidget] = set()


@functools.cache
def _start_sweeping() -> None:
    threading.Thread(target=_sweep, name="felix-sweeper", daemon=True).start()


def _sweep() -> None:
    """ipywidgets keeps every widget until it is closed, and marimo closes none when a session ends."""
    while True:
        time.sleep(SWEEP_SECONDS)
        if _close_ended():
            give_back()


def _close_ended() -> bool:
    ended = {widget for widget in list(_served) if not widget._session.is_alive()}
    _served.difference_update(ended)
    for widget in ended:
        widget.close()
    return bool(ended)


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

    runs: traitlets.List[list[int]] = traitlets.List().tag(sync=True)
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
        if self._is_served:
            read_only_while(lambda: self.is_open)
