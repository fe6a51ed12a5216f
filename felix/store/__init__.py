"""The DuckDB file: schema, migrations and all SQL that writes."""
