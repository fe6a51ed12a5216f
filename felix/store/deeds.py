import time
from collections.abc import Iterable

from felix.domain.deeds import Deed, move_text
from felix.store.database import Database, Row


class Deeds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, actor: str, deeds: Iterable[tuple[int, Deed]]) -> None:
        shared = {"at": time.time(), "actor": actor}
        rows = [{"ticket_id": ticket_id, **shared, **deed._asdict()} for ticket_id, deed in deeds]
        self._database.insert("deeds", rows)

    def of(self, ticket_id: int) -> list[Row]:
        """With its moves, oldest first."""
        select = 'SELECT "at", actor, {} WHERE ticket_id = ? ORDER BY rowid'
        deeds = self._database.rows(select.format("text, replaced FROM deeds"), ticket_id)
        moves = self._database.rows(select.format('"source", target FROM moves'), ticket_id)
        for move in moves:
            move |= {"text": move_text(move.pop("source"), move.pop("target")), "replaced": None}
        return sorted([*moves, *deeds], key=lambda row: row["at"])

    def last_editors(self, ticket_id: int) -> dict[str, str]:
        sql = (
            "SELECT field, arg_max(actor, rowid) FROM deeds WHERE ticket_id = ? AND field IS NOT NULL "
            "GROUP BY field"
        )
        return dict(self._database.execute(sql, ticket_id))
