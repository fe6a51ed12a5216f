"""The connection, and rows in and out of it as JSON: one parameter is far quicker to bind than many."""

import functools
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json, to_json

from felix.domain.errors import FelixError
from felix.store.migrate import migrate

SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "allocator_background_threads": True,  # An idle board otherwise keeps what its last queries freed.
}
SETTLED_LOG_BYTES = 1_000_000
SETTLED_CACHE_BYTES = 16_000_000
Row = dict[str, Any]


class Rows(list[Row]):
    """Plain JSON data already, so a command's result need not be copied to make it so."""


@functools.cache
def _list_of(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(list[kind])


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._column_types: dict[str, dict[str, str]] = {}
        self._is_invalid = False
        self.event_writes = 0  # Grows whenever what is worked out from the events may be stale.
        with self._explained():
            self._connect()

    def _connect(self) -> None:
        self._connection = duckdb.connect(self.path, config=SETTINGS)
        self.event_writes += 1
        try:
            self.path.chmod(0o600)
            migrate(self._connection, self.path)
        except BaseException:
            self._connection.close()
            raise

    def copy_to(self, path: Path) -> None:
        with self.lock, self._attached(path) as other:
            self.execute(f'COPY FROM DATABASE "{self.path.stem}" TO {other}')

    def replace_with(self, path: Path) -> None:
        """Every table's rows, in one transaction. The other database must have the same schema."""
        tables = [name for (name,) in self.execute("SHOW TABLES")]
        with self.lock, self._attached(path) as other, self.transaction():
            for table in tables:
                self.execute(f"DELETE FROM {table}")
                self.execute(f"INSERT INTO {table} SELECT * FROM {other}.{table}")
            self.event_writes += 1

    @contextmanager
    def _attached(self, path: Path) -> Iterator[str]:
        self.execute(f"ATTACH {duckdb.ConstantExpression(str(path))} AS other")
        try:
            yield "other"
        finally:
            self.execute("DETACH other")

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """Another connection, which needs no lock and sees only what is committed."""
        with self.lock, self._explained():
            return self._connection.cursor()

    def settle(self) -> None:
        """Give memory back. No cursor may be open. If it fails, nothing is lost."""
        with self.lock, suppress(FelixError, duckdb.OutOfMemoryException):
            self._empty_log()
            self._drop_cached_blocks()

    def _empty_log(self) -> None:
        """DuckDB would wait for 16 MB of log, and keep twice as much in memory until then."""
        log = self.path.with_name(f"{self.path.name}.wal")
        if log.exists() and log.stat().st_size > SETTLED_LOG_BYTES:
            self.execute("CHECKPOINT")

    def _drop_cached_blocks(self) -> None:
        """DuckDB keeps every block that it has read, until it meets its memory limit."""
        used = dict(self.execute("SELECT tag, memory_usage_bytes FROM duckdb_memory()"))
        if used["BASE_TABLE"] > SETTLED_CACHE_BYTES:
            limit = sum(used.values()) - used["BASE_TABLE"] + SETTLED_CACHE_BYTES // 4
            try:
                self.execute(f"SET memory_limit = '{limit} bytes'")
            finally:
                self.execute("RESET memory_limit")

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock, self._explained():
            self._connection.begin()
            try:
                yield
                self._connection.commit()
            except BaseException:
                # A failed commit has rolled back already.
                with suppress(duckdb.Error):
                    self._connection.rollback()
                raise

    def execute(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self.lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        found = self.execute(sql, *parameters)
        return found[0][0] if found else None

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return Rows(from_json(self._as_json(f"({sql})", "true", *parameters)))

    def models[Model: BaseModel](
        self, kind: type[Model], table: str, condition: str, *parameters: object
    ) -> list[Model]:
        """Whole rows. A subquery would take half as long again to plan. The condition may end in ORDER BY."""
        found: list[Model] = _list_of(kind).validate_json(self._as_json(table, condition, *parameters))
        return found

    def _as_json(self, source: str, condition: str, *parameters: object) -> str:
        found = self.execute(f"SELECT to_json(found) FROM {source} found WHERE {condition}", *parameters)
        return f"[{','.join(row for (row,) in found)}]"

    def insert(self, table: str, rows: Sequence[object], *, replace: bool = False) -> None:
        if not rows:
            return
        verb = "INSERT OR REPLACE" if replace else "INSERT"
        self.execute(f"{verb} INTO {table} {self._unpacking(self._columns(table))}", to_json(rows).decode())

    def update(self, table: str, rows: Sequence[Row]) -> None:
        """Each row has `id` and the same other columns. For a wide table, far quicker than replacing."""
        columns = {name: self._columns(table)[name] for name in rows[0]}
        changes = ", ".join(f'"{name}" = given."{name}"' for name in columns if name != "id")
        sql = (
            f"UPDATE {table} SET {changes} FROM ({self._unpacking(columns)}) given WHERE "
            f"{table}.id = given.id"
        )
        self.execute(sql, to_json(rows).decode())

    def _unpacking(self, columns: dict[str, str]) -> str:
        return f"SELECT unnest(from_json_strict(?, '[{to_json(columns).decode()}]'), max_depth := 2)"

    def _columns(self, table: str) -> dict[str, str]:
        if table not in self._column_types:
            self._column_types[table] = {name: kind for name, kind, *_ in self.execute(f"DESCRIBE {table}")}
        return self._column_types[table]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            if self._is_invalid:
                # After a failed write, such as on a full disk, DuckDB works again only once reopened.
                self._connection.close()
                self._connect()
                self._is_invalid = False
            yield
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            self._is_invalid |= isinstance(error, duckdb.FatalException)
            raise FelixError(f"The database at {self.path} cannot be used: {error}") from error
