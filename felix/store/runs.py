import time
from typing import Any

from felix.domain.errors import FelixError
from felix.domain.runs import Run
from felix.domain.tickets import Ticket
from felix.store.database import Database


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, ticket: Ticket) -> Run:
        """The ticket's current run, or a new one, which is not saved yet."""
        if ticket.run_id is not None:
            return self.get(ticket.run_id)
        return Run(id=self.next_id(), ticket_id=ticket.id)

    def next_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) + 1 FROM runs"))

    def get(self, run_id: int) -> Run:
        for run in self._database.models(Run, "runs", "id = ?", run_id):
            return run
        raise FelixError(f"There is no run {run_id}.")

    def spending(self, run_id: int) -> tuple[float, int]:
        [(usd, tokens)] = self._database.execute(
            "SELECT cost_usd, unpriced_tokens FROM runs WHERE id = ?", run_id
        )
        return usd, tokens

    def save(self, run: Run) -> None:
        self._database.insert("runs", [run], replace=True)


class Baselines:
    """A cache, so old entries are simply dropped."""

    KEPT_SECONDS = 7 * 86_400

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> Any:
        rows = self._database.rows("SELECT result FROM baselines WHERE key = ?", key)
        return rows[0]["result"] if rows else None

    def put(self, key: str, result: object) -> None:
        now = time.time()
        self._database.execute("DELETE FROM baselines WHERE created_at < ?", now - self.KEPT_SECONDS)
        self._database.insert("baselines", [{"key": key, "result": result, "created_at": now}], replace=True)
