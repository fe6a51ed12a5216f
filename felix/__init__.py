"""Felix: a local Kanban board that turns tickets into proven pull requests."""

from typing import TYPE_CHECKING

from felix.domain.errors import FelixError

if TYPE_CHECKING:
    from felix.client.connection import Connection

__all__ = ["FelixError", "connect"]


def connect() -> "Connection":
    """Reach the board's commands, whether or not a board is running."""
    from felix.client.connection import Connection
    from felix.home.paths import Home

    return Connection(Home.locate())
