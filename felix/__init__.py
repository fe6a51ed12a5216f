"""Felix: a local Kanban board that turns tickets into proven pull requests."""

from typing import TYPE_CHECKING

from felix.domain.errors import FelixError

if TYPE_CHECKING:
    from felix.client.connection import Connection

__all__ = ["FelixError", "connect"]


def connect(url: str | None = None, token: str | None = None) -> Connection:
    """Reach this machine's board, running or not; or the one at `url`, or FELIX_URL, with your token."""
    from felix.client.address import address_of
    from felix.client.connection import Connection
    from felix.home.paths import Home

    return Connection(Home.locate(), address=address_of(url, token))
