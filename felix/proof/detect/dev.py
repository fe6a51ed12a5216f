import json
from contextlib import suppress
from pathlib import Path

FILE_SERVER = 'python3 -m http.server --bind 127.0.0.1 "$PORT"'


def dev_command(worktree: Path) -> str:
    """The usual way to serve this project, or nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        scripts = json.loads((worktree / "package.json").read_bytes())["scripts"]
        for name in ("dev", "start"):
            if name in scripts:
                return f"npm run {name}"
    if (worktree / "manage.py").is_file():
        return 'python manage.py runserver "$PORT"'
    return FILE_SERVER if (worktree / "index.html").is_file() else ""
