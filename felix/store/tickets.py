import json
import time
from collections.abc import Sequence

from felix.domain.columns import Column, Priority
from felix.domain.errors import FelixError
from felix.domain.tickets import Ticket
from felix.store.database import Database, Row

# What a card draws. Descriptions stay behind, so that a large board loads quickly.
CARD_FIELDS = (
    *("id", "project", "title", "kind", "revision", "column", "position", "cancelled", "activity"),
    *("paused_until", "pause_reason", "run_id", "stage", "cycle", "blocked_reason", "branch"),
    *("pr_url", "proof", "cost_usd", "review", "revising", "notice"),
    *("blocked_kind", "purpose", "parent", "spec", "plan", "after", "chain", "follows", "model", "waits_for"),
    *("labels", "priority", "shelf", "needs", "taken_by", "dev_url", "unpriced_tokens", "entry"),
)
CARD_COLUMNS = ", ".join(f"tickets.{name}" for name in CARD_FIELDS)
TEXT = "lower(array_to_string([id::TEXT, title, description] || criteria::TEXT[] || labels::TEXT[], ' '))"
# Every word of the parameter occurs. `#7` finds that ticket alone.
HAS_WORDS = rf"""len(list_filter(?::TEXT[], lambda word:
    NOT if(regexp_full_match(word, '#\d+'), word = '#' || id, contains({TEXT}, word)))) = 0"""


class Tickets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, ticket_id: int) -> Ticket:
        for ticket in self._where("id = ?", ticket_id):
            return ticket
        raise FelixError(f"There is no ticket {ticket_id}.")

    def get_all(self, ticket_ids: Sequence[int]) -> list[Ticket]:
        if len(ticket_ids) <= 1:
            return list(map(self.get, ticket_ids))
        found = {
            each.id: each
            for each in self._where("id IN (SELECT unnest(?::JSON::INT[]))", str(list(ticket_ids)))
        }
        return [found.get(ticket_id) or self.get(ticket_id) for ticket_id in dict.fromkeys(ticket_ids)]

    def next_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) + 1 FROM tickets"))

    def save(self, ticket: Ticket) -> None:
        self._database.insert("tickets", [ticket], replace=True)

    def update(self, changes: list[tuple[Ticket, Ticket]]) -> None:
        """Each ticket as it was, and as it is to be."""
        names = {
            name for old, new in changes for name, value in vars(new).items() if value != getattr(old, name)
        }
        self._database.update(
            "tickets", [new.model_dump(include={"id", "needs", *names}) for _, new in changes]
        )

    def add(self, tickets: list[Ticket]) -> None:
        self._database.insert("tickets", tickets)

    def record_moves(self, moves: list[tuple[Column | None, Ticket]], actor: str) -> None:
        """Each ticket, with the column that it came from."""
        shared = {"at": time.time(), "actor": actor}
        rows = [
            {"ticket_id": each.id, "source": source, "target": each.column, **shared}
            for source, each in moves
        ]
        self._database.insert("moves", rows)

    def rows(
        self, *, active: bool, brief: bool, label: str | None, search: str, **equal: str | None
    ) -> list[Row]:
        """`equal` gives the values of columns. A `shelf` of None counts; any other is no condition."""
        given = {
            f'"{name}" IS NOT DISTINCT FROM ?': value
            for name, value in equal.items()
            if value or name == "shelf"
        }
        conditions: dict[str, object] = {
            **given,
            **({"list_contains(lower(labels)::JSON::TEXT[], lower(?))": label} if label else {}),
            **({HAS_WORDS: search.lower().split()} if search.strip() else {}),
            "(activity IS NOT NULL OR NOT ?)": active,
        }
        return self._database.rows(
            f"""SELECT {CARD_COLUMNS if brief else "*"} FROM tickets WHERE {" AND ".join(conditions)}
               ORDER BY list_position(?, "column"), "position", id""",
            *conditions.values(),
            [each.value for each in Column],
        )

    def search(self, text: str) -> list[int]:
        return [
            id
            for (id,) in self._database.execute(
                f"SELECT id FROM tickets WHERE {HAS_WORDS}", text.lower().split()
            )
        ]

    def labels(self) -> list[str]:
        return [
            label
            for (label,) in self._database.execute("SELECT DISTINCT unnest(labels::TEXT[]) FROM tickets")
        ]

    def cards(self) -> list[Row]:
        return self._database.rows(f"SELECT {CARD_COLUMNS} FROM tickets")

    def cards_as_text(self) -> str:
        """JSON: a row of field names, and one for each card. DuckDB makes it, holding up no thread."""
        rows = self._database.value(f"SELECT string_agg(',' || json_array({CARD_COLUMNS}), '') FROM tickets")
        return f"[{json.dumps(CARD_FIELDS)}{rows or ''}]"

    def active(self) -> list[Ticket]:
        """Running, queued and paused tickets, by priority and then by when they were started."""
        ranks = [each.value for each in Priority]
        return self._where(f"activity IS NOT NULL ORDER BY list_position({ranks}, priority), queued_at, id")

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
        sql = """SELECT "source", id FROM tickets WHERE project = ? AND "source" IS NOT NULL
                 AND shelf IS DISTINCT FROM 'deleted'"""
        return dict(self._database.execute(sql, project))

    def titles(self, project: str) -> dict[int, str]:
        """Newest first."""
        sql = """SELECT id, title FROM tickets WHERE project = ? AND purpose = 'build'
                 AND shelf IS DISTINCT FROM 'deleted' ORDER BY id DESC"""
        return dict(self._database.execute(sql, project))

    def count_open(self, project: str) -> int:
        sql = """SELECT count(*) FROM tickets WHERE project = ? AND "column" != 'done'
                 AND (review ->> 'state') IN ('branch', 'ready', 'open')"""
        return int(self._database.value(sql, project))

    def with_worktree(self) -> list[Ticket]:
        return self._where("worktree IS NOT NULL")

    def entrants_at_work(self, parent: int) -> list[Ticket]:
        return self._where(
            "entry IS NOT NULL AND parent = ? AND coalesce(worktree, activity) IS NOT NULL", parent
        )

    def left_over(self) -> list[Ticket]:
        """Those that name a run or a server which ended with the last process."""
        return self._where("activity = 'running' OR dev_url IS NOT NULL")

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
        return self._database.models(Ticket, "tickets", condition, *parameters)
