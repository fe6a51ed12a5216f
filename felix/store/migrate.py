"""Numbered migrations, each applied once and recorded."""

import shutil
import time
from pathlib import Path

import duckdb

from felix.domain.errors import FelixError

MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(connection: duckdb.DuckDBPyConnection, path: Path, migrations: Path = MIGRATIONS) -> None:
    scripts = {int(script.name[:4]): script for script in sorted(migrations.glob("*.sql"))}
    version = schema_version(connection)
    if version > max(scripts):
        raise FelixError(
            f"{path} was written by a newer Felix (schema {version}; this one knows {max(scripts)}). "
            "It has not been changed. Upgrade Felix to open it."
        )
    if 0 < version < max(scripts):
        connection.execute("CHECKPOINT")
        shutil.copy2(path, path.with_name(f"{path.stem}.before-schema-{version + 1}{path.suffix}"))
    for number, script in scripts.items():
        if number > version:
            connection.begin()
            connection.execute("CREATE TABLE IF NOT EXISTS migrations (number INTEGER, applied_at DOUBLE)")
            connection.execute(script.read_text())
            connection.execute("INSERT INTO migrations VALUES (?, ?)", [number, time.time()])
            connection.commit()


def schema_version(connection: duckdb.DuckDBPyConnection) -> int:
    try:
        return int(connection.execute("SELECT max(number) FROM migrations").fetchall()[0][0])
    except duckdb.CatalogException:
        return 0
