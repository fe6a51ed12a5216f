import time
import uuid
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from felix.engine.engine import Engine

UNCLAIMED_SECONDS = 3600


def query_history(
    engine: Engine,
    query: Annotated[str, Field(max_length=100_000)],
    parameters: dict[str, Any] | None = None,
    time_zone: str = "UTC",
) -> dict[str, Path]:
    """Run one SELECT over the history's views. The caller reads the Parquet file, and deletes it."""
    results = engine.home.file("results")
    results.mkdir(exist_ok=True)
    for left in results.glob("[0-9]*-*"):
        if float(left.name.partition("-")[0]) < time.time() - UNCLAIMED_SECONDS:
            left.unlink(missing_ok=True)
    path = results / f"{time.time():.0f}-{uuid.uuid4().hex}.parquet"
    engine.journal.flush()
    try:
        engine.store.history.write(query, parameters or {}, time_zone, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return {"path": path}
