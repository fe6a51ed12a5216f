import time

from felix.domain.columns import Column
from felix.domain.errors import FelixError
from felix.domain.tickets import Ticket
from felix.store.database import Database, Row

# What a card draws. Descriptions stay behind, so that a large board loads quickly.
CARD_FIELDS = (
    *("id", "project", "title", "kind", "revision", "column", "position", "cancelled", "activity"),
    *("paused_until", "pause_reason", "run_id", "stage", "cycle", "blocked_reason", "branch"),
    *("pr_url", "proof", "cost_usd", "review", "revising", "notice"),
    *("blocked_kind", "purpose", "parent", "spec", "plan", "after", "chain", "follows", "model", "waits_for"),
)


class Tickets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, ticket_id: int) -> Ticket:
        for ticket in self._where("id = ?", ticket_id):
            return ticket
        raise FelixError(f"There is no ticket {ticket_id}.")

    def next_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) + 1 FROM tickets"))

    def save(self, ticket: Ticket) -> None:
        self._database.insert("tickets", [ticket], replace=True)

    def add(self, tickets: list[Ticket]) -> None:
        self._database.insert("tickets", tickets)
        now = time.time()
        moves = [
            {"ticket_id": each.id, "at": now, "source": None, "target": each.column, "actor": "user"}
            for each in tickets
        ]
        self._database.insert("moves", moves)

    def record_move(self, ticket_id: int, source: Column | None, target: Column, actor: str) -> None:
        move = {"ticket_id": ticket_id, "at": time.time(), "source": source, "target": target, "actor": actor}
        self._database.insert("moves", [move])

    def rows(self, project: str | None, column: Column | None, *, active: bool) -> list[Row]:
        return self._database.rows(
            """SELECT * FROM tickets
               WHERE project = coalesce(?, project) AND "column" = coalesce(?, "column")
                 AND (activity IS NOT NULL OR NOT ?)
               ORDER BY list_position(?, "column"), "position", id""",
            project,
            column,
            active,
            [each.value for each in Column],
        )

    def cards(self) -> list[Row]:
        return self._database.rows(f"SELECT {', '.join(f'tickets.{f}' for f in CARD_FIELDS)} FROM tickets")

    def active(self) -> list[Ticket]:
        """Running, queued and paused tickets, in the order in which they were started."""
        return self._where("activity IS NOT NULL ORDER BY queued_at, id")

    def under_review(self) -> list[Ticket]:
        """A card in Done still counts while another is built on it."""
        built_on = """SELECT unnest(list_append(from_json("after", '["BIGINT"]'), follows)) FROM tickets
            WHERE "column" != 'done' AND (json_array_length("after") > 0 OR follows IS NOT NULL)"""
        return self._where(
            f"""(review ->> 'state') != 'merged' AND ("column" != 'done' OR id IN ({built_on})) ORDER BY id"""
        )

    def linked(self) -> list[Ticket]:
        """Those that come after another, or are in a chain."""
        return self._where("""json_array_length("after") > 0 OR chain IS NOT NULL""")

    def by_source(self, project: str) -> dict[str, int]:
        sql = 'SELECT "source", id FROM tickets WHERE project = ? AND "source" IS NOT NULL'
        return dict(self._database.execute(sql, project))

    def titles(self, project: str) -> dict[int, str]:
        """Newest first."""
        sql = "SELECT id, title FROM tickets WHERE project = ? AND purpose = 'build' ORDER BY id DESC"
        return dict(self._database.execute(sql, project))

    def count_open(self, project: str) -> int:
        sql = """SELECT count(*) FROM tickets WHERE project = ? AND "column" != 'done'
                 AND (review ->> 'state') IN ('branch', 'ready', 'open')"""
        return int(self._database.value(sql, project))

    def with_worktree(self) -> list[Ticket]:
        return self._where("worktree IS NOT NULL")

    def count_in(self, project: str) -> int:
        return int(self._database.value("SELECT count(*) FROM tickets WHERE project = ?", project))

    def first_position(self, column: Column) -> float:
        sql = 'SELECT coalesce(min("position"), 1) - 1 FROM tickets WHERE "column" = ?'
        return float(self._database.value(sql, column))

    def last_position(self, column: Column) -> float:
        sql = 'SELECT coalesce(max("position"), 0) + 1 FROM tickets WHERE "column" = ?'
        return float(self._database.value(sql, column))

    def position_before(self, ticket: Ticket) -> float | None:
        """Halfway to the card above, or None once floats can no longer tell the two apart."""
        sql = 'SELECT max("position") FROM tickets WHERE "column" = ? AND "position" < ?'
        above = self._database.value(sql, ticket.column, ticket.position)
        if above is None:
            return ticket.position - 1
        middle: float = (above + ticket.position) / 2
        return middle if above < middle < ticket.position else None

    def respace(self, column: Column) -> None:
        self._database.execute(
            """UPDATE tickets SET "position" = ranked.place
               FROM (SELECT id, row_number() OVER (ORDER BY "position", id) AS place
                     FROM tickets WHERE "column" = ?) ranked
               WHERE tickets.id = ranked.id""",
            column,
        )

    def _where(self, condition: str, *parameters: object) -> list[Ticket]:
        rows = self._database.rows(f"SELECT * FROM tickets WHERE {condition}", *parameters)
        return [Ticket.model_validate(row) for row in rows]
