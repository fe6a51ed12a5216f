"""Keep the facts up with the events. They lie in a file of their own, which can be deleted at any time."""

import functools
import hashlib
import re
from itertools import batched
from pathlib import Path

import duckdb

RUNS_AT_ONCE = 2500  # Bounds the memory of a first build.
FACTS = (Path(__file__).parent / "facts.sql").read_text(encoding="utf-8")
VIEWS = (Path(__file__).parent / "views.sql").read_text(encoding="utf-8")
TABLES = re.findall(r"MACRO (\w+_facts)_of", FACTS)
VERSION = hashlib.sha256((FACTS + VIEWS).encode()).hexdigest()


def attach(cursor: duckdb.DuckDBPyConnection, database: Path) -> None:
    path = database.with_name("history-cache.duckdb")
    attaching = functools.partial(
        cursor.execute, f"ATTACH IF NOT EXISTS {duckdb.ConstantExpression(str(path))} AS history"
    )
    try:
        attaching()
    except duckdb.IOException, duckdb.SerializationException:
        for damaged in (path, path.with_name(f"{path.name}.wal")):
            damaged.unlink(missing_ok=True)
        attaching()
    path.chmod(0o600)
    cursor.execute(
        "CREATE TABLE IF NOT EXISTS history.main.mark (version TEXT, event_id BIGINT, event_at DOUBLE)"
    )


def refresh(cursor: duckdb.DuckDBPyConnection, source: str) -> None:
    """In one transaction, so that the facts and their mark always agree."""
    cursor.begin()
    try:
        if (known := _last_known_event(cursor, source)) is None:
            _build(cursor, source)
        cursor.execute("USE history.views")
        news = f'SELECT list(DISTINCT run_id), max(id), arg_max("at", id) FROM {source}.events WHERE id > ?'
        runs, last_id, last_at = cursor.execute(news, [known or 0]).fetchall()[0]
        for batch in batched(sorted(filter(None, runs or ())), RUNS_AT_ONCE, strict=False):
            ids = f"'{list(batch)}'::BIGINT[]"  # One literal is far quicker to plan than thousands.
            for table in TABLES:
                cursor.execute(f"DELETE FROM {table} WHERE run_id IN (SELECT unnest({ids}))")
                cursor.execute(f"INSERT INTO {table} FROM {table}_of({ids})")
        if last_id:
            cursor.execute("UPDATE history.main.mark SET event_id = ?, event_at = ?", [last_id, last_at])
        cursor.commit()
    except BaseException:
        cursor.close()  # Which rolls back.
        raise


def _last_known_event(cursor: duckdb.DuckDBPyConnection, source: str) -> int | None:
    """A restored or replaced database no longer holds the event that the facts end with."""
    marks = cursor.execute("SELECT event_id, event_at FROM history.main.mark WHERE version = ?", [VERSION])
    for event_id, event_at in marks.fetchall():
        # As a subquery, this would read every event.
        held = cursor.execute(f'SELECT "at" FROM {source}.events WHERE id = ?', [event_id]).fetchall()
        if event_id == 0 or held == [(event_at,)]:
            return int(event_id)
    return None


def _build(cursor: duckdb.DuckDBPyConnection, source: str) -> None:
    cursor.execute(
        "DROP SCHEMA IF EXISTS history.views CASCADE; CREATE SCHEMA history.views; USE history.views"
    )
    for statement in cursor.extract_statements(re.sub(r"\bsource\.", f"{source}.", FACTS + VIEWS)):
        cursor.execute(statement)
        if table := re.search(r"MACRO (\w+_facts)_of", statement.query):
            cursor.execute(f"CREATE TABLE {table[1]} AS FROM {table[0].removeprefix('MACRO ')}([0]) LIMIT 0")
    cursor.execute("DELETE FROM history.main.mark")
    cursor.execute("INSERT INTO history.main.mark VALUES (?, 0, NULL)", [VERSION])
