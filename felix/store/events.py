from collections.abc import Sequence

from felix.domain.events import Event, EventFilter
from felix.store.database import Database, Row

END = 2**62


class Events:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM events"))

    def append(self, events: Sequence[Event], *, outdates_facts: bool = True) -> None:
        with self._database.lock:
            self._database.insert("events", events)
            self._database.event_writes += outdates_facts

    def replace(self, ticket_id: int, run_id: int, events: Sequence[Row]) -> None:
        """All of a run's events. They get new ids, above every other."""
        with self._database.lock:
            last = self.last_id()
            own = {"ticket_id": ticket_id, "run_id": run_id}
            self._database.insert(
                "events", [{**each, **own, "id": id} for id, each in enumerate(events, last + 1)]
            )
            self._database.execute("DELETE FROM events WHERE run_id = ? AND id <= ?", run_id, last)
            self._database.event_writes += 1

    def spent_since(self, moment: float) -> tuple[float, int]:
        """This board's dollars and unpriced tokens, without the runs that it only has records of."""
        sql = """SELECT sum(used.cost_usd),
                        sum(used.input_tokens + used.output_tokens + used.cache_write_tokens)
                            FILTER (used.cost_usd IS NULL)
                 FROM (SELECT from_json(data, '{"cost_usd": "DOUBLE", "input_tokens": "BIGINT",
                                  "output_tokens": "BIGINT", "cache_write_tokens": "BIGINT"}') AS used
                       FROM events WHERE "at" >= ? AND kind = 'cost' AND (data -> 'imported') IS NULL)"""
        [(usd, tokens)] = self._database.execute(sql, moment)
        return usd or 0, tokens or 0

    def after(self, ticket_id: int, event_id: int, limit: int, only: EventFilter) -> list[Row]:
        condition, values = self._where(ticket_id, only)
        sql = f"SELECT * FROM events WHERE {condition} AND id > ? ORDER BY id LIMIT ?"
        return self._database.rows(sql, *values, event_id, limit)

    def before(self, ticket_id: int, event_id: int, limit: int, only: EventFilter) -> list[Row]:
        condition, values = self._where(ticket_id, only)
        sql = f"SELECT * FROM events WHERE {condition} AND id < ? ORDER BY id DESC LIMIT ?"
        return self._database.rows(sql, *values, event_id, limit)[::-1]

    def count(self, ticket_id: int, only: EventFilter) -> int:
        condition, values = self._where(ticket_id, only)
        return int(self._database.value(f"SELECT count(*) FROM events WHERE {condition}", *values))

    def _where(self, ticket_id: int, only: EventFilter) -> tuple[str, list[object]]:
        conditions = {
            "ticket_id = ?": ticket_id,
            "run_id = ?": only.run_id,
            "kind IN ?": only.kinds,
            "stage = ?": only.stage,
            '"at" >= ?': only.since,
            '"at" <= ?': only.until,
            "contains(lower(if(kind = 'edit', concat(text, data ->> 'patch'), text)), lower(?))": only.search
            or None,
        }
        given = {sql: value for sql, value in conditions.items() if value is not None}
        folds = [f"NOT (id > {start} AND id < {self._end_of(ticket_id, start)})" for start in only.folded]
        return " AND ".join([*given, *folds]), list(given.values())

    def _end_of(self, ticket_id: int, start: int) -> int:
        """A command holds its output, and a stage all that it logs. How a run ended is never folded away."""
        sql = """SELECT min(id) FROM events WHERE ticket_id = $1 AND id > $2 AND (
                     kind IN ('stage', 'paused', 'waiting', 'stopped', 'blocked', 'approval', 'accepted',
                              'published', 'merged')
                     OR (kind != 'output' AND (SELECT kind = 'command' FROM events WHERE id = $2)))"""
        return int(self._database.value(sql, ticket_id, start) or END)
