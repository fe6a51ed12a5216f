from pathlib import Path
from typing import Any

from felix.engine.engine import Engine


def backup(engine: Engine, path: Path | None = None) -> dict[str, Any]:
    from felix.engine.backups import default_path, write_backup

    path = path or default_path(engine, "felix")
    write_backup(engine, path)
    return {"path": path, "bytes": path.stat().st_size}


def restore(engine: Engine, path: Path) -> dict[str, Any]:
    from felix.engine.backups import restore_backup

    replaced = restore_backup(engine, path)
    return {"path": path, "replaced": replaced, "tickets": len(engine.store.tickets.cards())}
