"""Let a query read the history, and nothing else."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from felix.domain.errors import FelixError

# Other table functions read files, or change the database from inside a SELECT.
HARMLESS = {"range", "generate_series", "unnest", "json_each", "json_tree"}


def require_reading_only(cursor: duckdb.DuckDBPyConnection, query: str) -> None:
    statements = cursor.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise FelixError(
            "History is read-only: give one SELECT statement. A PIVOT must list its values with IN."
        )
    tree = json.loads(cursor.execute("SELECT json_serialize_sql(?)", [query]).fetchall()[0][0])
    if tree["error"]:
        raise FelixError(f"History is read-only: {tree['error_message']}")
    for node in _nodes(tree):
        if node.get("type") == "TABLE_FUNCTION" and node["function"]["function_name"].lower() not in HARMLESS:
            raise FelixError(
                f"History's SQL reads only its views, so it cannot call {node['function']['function_name']}."
            )
        if node.get("type") in ("BASE_TABLE", "SHOW_REF") and not _is_plain(node):
            raise FelixError("History's SQL reads only its views, by their plain names, and no files.")


def _is_plain(table: dict[str, Any]) -> bool:
    """DuckDB reads `data.csv` as a file, quoted or not."""
    return not table.get("schema_name") and set(table.get("table_name", "")).isdisjoint("./\\:*")


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(child)
