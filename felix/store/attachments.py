from felix.domain.errors import FelixError
from felix.store.database import Database


class Attachments:
    """In the database, so that a backup holds them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, ticket_id: int, name: str) -> bytes:
        content = self._database.value(
            "SELECT content FROM attachments WHERE ticket_id = ? AND name = ?", ticket_id, name
        )
        if content is None:
            raise FelixError(f"Ticket {ticket_id} has no attachment named {name!r}.")
        return bytes(content)

    def add(self, ticket_id: int, name: str, content: bytes) -> None:
        self._database.execute("INSERT INTO attachments VALUES (?, ?, ?)", ticket_id, name, content)

    def remove(self, ticket_id: int, name: str) -> None:
        self._database.execute("DELETE FROM attachments WHERE ticket_id = ? AND name = ?", ticket_id, name)
