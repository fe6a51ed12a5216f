"""Write a view or a query's result as Parquet, CSV or JSON, without holding it in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from felix.domain.redaction import MASK
from felix.history.frames import in_local_time, result_file
from felix.home.keys import every_key
from felix.home.paths import Home

# A spreadsheet takes such a cell for a formula. A leading apostrophe keeps it text.
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
ROWS_AT_ONCE = 50_000


def export(query: str, parameters: Mapping[str, Any], path: Path, form: str) -> int:
    """Returns the number of rows. The file appears only once it is whole."""
    partial = path.with_name(f".{path.name}.partial")
    with result_file(query, parameters) as result:
        rows: pl.LazyFrame = in_local_time(pl.scan_parquet(result, glob=False))
        rows = _without(rows, every_key(Home.locate()))
        try:
            with partial.open("wb") as file:
                if form == "parquet":
                    rows.sink_parquet(file)
                elif form == "csv":
                    _for_spreadsheets(rows).sink_csv(file, include_bom=True)
                else:
                    file.write(b"[")
                    for number, batch in enumerate(
                        each for each in rows.collect_batches(chunk_size=ROWS_AT_ONCE) if len(each)
                    ):
                        file.write(b"," * bool(number) + batch.write_json().encode()[1:-1])
                    file.write(b"]\n")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        return int(rows.select(pl.len()).collect().item())


def _without(rows: pl.LazyFrame, keys: list[str]) -> pl.LazyFrame:
    """What is stored was redacted with the keys of its time. One may have been added since."""
    masks = dict.fromkeys(keys, MASK)
    in_lists = pl.selectors.list(pl.selectors.string()).list.eval(pl.element().str.replace_many(masks))
    return rows.with_columns(pl.selectors.string().str.replace_many(masks), in_lists)


def _for_spreadsheets(rows: pl.LazyFrame) -> pl.LazyFrame:
    def cell(place: int, name: str, kind: pl.DataType) -> pl.Expr:
        column = pl.nth(place)
        if kind.is_nested():
            column = (
                pl.struct(value=column)
                .struct.json_encode()
                .str.strip_prefix('{"value":')
                .str.strip_suffix("}")
            )
        elif kind == pl.String:
            column = column.str.replace(FORMULA, "'$1")
        return column.alias(pl.Series([name]).str.replace(FORMULA, "'$1").item())

    return rows.select(cell(place, *column) for place, column in enumerate(rows.collect_schema().items()))
