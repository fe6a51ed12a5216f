from collections.abc import Sequence

from felix.domain.events import Event
from felix.store.database import Database, Row


class Events:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM events"))

    def append(self, events: Sequence[Event]) -> None:
        self._database.insert("events", events)

    def cost_since(self, moment: float) -> float:
        sql = """SELECT sum((data ->> 'cost_usd')::DOUBLE) FROM events WHERE "at" >= ? AND kind = 'cost'"""
        return float(self._database.value(sql, moment) or 0)

    def after(self, ticket_id: int, event_id: int, limit: int, kinds: Sequence[str]) -> list[Row]:
        sql = "SELECT * FROM events WHERE ticket_id = ? AND id > ? AND kind IN ? ORDER BY id LIMIT ?"
        return self._database.rows(sql, ticket_id, event_id, list(kinds), limit)

    def before(self, ticket_id: int, event_id: int, limit: int, kinds: Sequence[str]) -> list[Row]:
        sql = "SELECT * FROM events WHERE ticket_id = ? AND id < ? AND kind IN ? ORDER BY id DESC LIMIT ?"
        return self._database.rows(sql, ticket_id, event_id, list(kinds), limit)[::-1]
