"""Queries run on connections of their own, so that a slow one holds up neither the board nor a run."""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from felix.domain.errors import FelixError
from felix.store.database import Database
from felix.store.history import cache
from felix.store.history.guard import require_reading_only

KEPT_CHECKS = 200
TIME_LIMIT_SECONDS = 50  # Less than other callers wait for a process that has the database to itself.


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._refreshing = threading.Lock()
        self._fresh_at: object = None
        self._checked: dict[tuple[object, ...], str] = {}  # Checking takes as long as a chart's query.
        self._running: set[duckdb.DuckDBPyConnection] = set()
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        """If it is not, it stays so for as long as the database's lock is held."""
        return bool(self._running)

    def write(self, query: str, parameters: Mapping[str, Any], time_zone: str, path: Path) -> None:
        """The result goes to a Parquet file, which keeps its types and never has to fit in memory."""
        self._refresh()
        with self._cursor() as cursor:
            cursor.execute(
                f"USE history.views; SET TimeZone = {duckdb.ConstantExpression(time_zone)}; BEGIN READ ONLY"
            )
            timer = threading.Timer(TIME_LIMIT_SECONDS, cursor.interrupt)
            timer.daemon = True
            timer.start()
            try:
                key = (query, *((name, type(value)) for name, value in parameters.items()))
                if not (select := self._checked.get(key)):
                    require_reading_only(cursor, query)
                    select = _with_portable_types(cursor, query, parameters)
                    kept = self._checked if len(self._checked) < KEPT_CHECKS else {}
                    self._checked = kept | {key: select}
                target = duckdb.ConstantExpression(str(path))
                cursor.execute(f"COPY ({select}) TO {target} (FORMAT parquet)", parameters or None)
            finally:
                timer.cancel()

    def rows(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """For Felix's own small queries, which need neither the guard nor a file."""
        self._refresh()
        with self._cursor() as cursor:
            cursor.execute("USE history.views")
            result = cursor.sql(query, params=parameters)
            return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]

    def close(self) -> None:
        """The database cannot close under a query, and an interrupt between two statements is lost."""
        with self._database.lock:
            self._is_closed = True
        while running := list(self._running):
            for cursor in running:
                with suppress(duckdb.Error):
                    cursor.interrupt()
            time.sleep(0.01)

    def _refresh(self) -> None:
        with self._refreshing:
            if self._fresh_at == (state := self._database.event_writes):
                return
            with self._cursor() as cursor:
                cache.attach(cursor, self._database.path)
                cache.refresh(cursor, f'"{self._database.path.stem}".main')
            self._fresh_at = state

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._database.lock:
            if self._is_closed:
                raise FelixError("Felix is closing.")
            self._running.add(cursor := self._database.cursor())
        try:
            yield cursor
        except duckdb.InterruptException as error:
            raise FelixError(f"The query was stopped. The limit is {TIME_LIMIT_SECONDS} s.") from error
        except duckdb.Error as error:
            raise FelixError(str(error)) from error
        finally:
            try:
                cursor.close()
            finally:
                self._running.discard(cursor)


def _with_portable_types(cursor: duckdb.DuckDBPyConnection, query: str, parameters: Mapping[str, Any]) -> str:
    result = cursor.sql(query, params=parameters or None)
    columns = (
        _cast(f"#{place}", str(kind)) + ' AS "{}"'.format(name.replace('"', '""'))
        for place, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), start=1)
    )
    # Only the tokens can tell the closing semicolon from one in a string or a comment.
    text = query.encode()
    ends = [start for start, _ in duckdb.tokenize(query) if text[start : start + 1] == b";"]
    statement = bytes(32 if place in ends else byte for place, byte in enumerate(text)).decode()
    return f"SELECT {', '.join(columns)} FROM ({statement}\n)"


def _cast(column: str, kind: str) -> str:
    """Into a type that Parquet, Polars and Python all hold."""
    if kind == "HUGEINT":
        return f"CAST({column} AS BIGINT)"
    if kind == "INTERVAL":
        return f"epoch({column})"
    if kind in ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"):
        return f"if({column} BETWEEN '0002-01-01' AND '9998-12-31', {column}, NULL)"
    return (
        f"CAST({column} AS TEXT)"
        if re.search(r"UUID|BLOB|BIT|INTERVAL|TIME WITH|ENUM|UNION", kind)
        else column
    )
