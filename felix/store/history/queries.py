"""Queries run on connections of their own, so that a slow one holds up neither the board nor a run."""

import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from felix.domain.errors import FelixError
from felix.store.database import Database
from felix.store.history import cache
from felix.store.history.guard import require_reading_only

TIME_LIMIT_SECONDS = 50  # Less than other callers wait for a process that has the database to itself.
# Parquet would turn the first into a float, and Polars cannot read the second.
CASTS = {"HUGEINT": "{}::BIGINT", "INTERVAL": "epoch({})"}


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._refreshing = threading.Lock()
        self._fresh_at: object = None
        self._harmless: deque[str] = deque(maxlen=100)  # Checking takes as long as a chart's query.
        self._running: set[duckdb.DuckDBPyConnection] = set()

    def write(self, query: str, parameters: Mapping[str, Any], time_zone: str, path: Path) -> None:
        """The result goes to a Parquet file, which keeps its types and never has to fit in memory."""
        self._refresh()
        with self._cursor() as cursor:
            if query not in self._harmless:
                require_reading_only(cursor, query)
                self._harmless.append(query)
            cursor.execute(
                f"USE history.views; SET TimeZone = {duckdb.ConstantExpression(time_zone)}; BEGIN READ ONLY"
            )
            timer = threading.Timer(TIME_LIMIT_SECONDS, cursor.interrupt)
            timer.daemon = True
            timer.start()
            try:
                result = cursor.sql(query, params=parameters or None)
                if not CASTS.keys().isdisjoint(map(str, result.types)):
                    result = result.select(
                        ", ".join(
                            map(_cast, range(len(result.types)), result.columns, map(str, result.types))
                        )
                    )
                result.write_parquet(str(path))
            finally:
                timer.cancel()

    def interrupt(self) -> None:
        for cursor in list(self._running):
            with suppress(duckdb.Error):
                cursor.interrupt()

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
        cursor = self._database.cursor()
        self._running.add(cursor)
        try:
            yield cursor
        except duckdb.InterruptException as error:
            raise FelixError(f"The query was stopped. The limit is {TIME_LIMIT_SECONDS} s.") from error
        except duckdb.Error as error:
            raise FelixError(str(error)) from error
        finally:
            self._running.discard(cursor)
            cursor.close()


def _cast(place: int, name: str, kind: str) -> str:
    quoted = name.replace('"', '""')
    return f'{CASTS.get(kind, "{}").format(f"#{place + 1}")} AS "{quoted}"'
