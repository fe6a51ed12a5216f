"""Where the runtimes keep their conversations, and clearing out those that nothing will go on from."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from felix.home.paths import Home

CLAUDE, CODEX, AIDER = "claude/projects/*/{}.jsonl", "codex/felix-{}.json", "aider/{}.json"
KEPT_SECONDS = 30 * 86_400


def forget(home: Home, conversations: Iterable[str]) -> None:
    for conversation in conversations:
        for path in _files(home, conversation):
            _remove(path)


def forget_old(home: Home) -> None:
    for path in _files(home, "*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                _remove(path)


def _files(home: Home, conversation: str) -> list[Path]:
    return [
        path for pattern in (CLAUDE, CODEX, AIDER) for path in home.data.glob(pattern.format(conversation))
    ]


def _remove(path: Path) -> None:
    if path.parent.name == "codex":  # It only names Codex's own file.
        Path(json.loads(path.read_text())["transcript"]).unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    if path.suffix == ".jsonl":
        with suppress(OSError):  # Another conversation's may lie there.
            path.parent.rmdir()
