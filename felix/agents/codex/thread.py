import json
from dataclasses import dataclass
from pathlib import Path

from felix.home.paths import write_private


@dataclass(frozen=True)
class Thread:
    """Codex names its threads itself, so this file says which one a conversation is."""

    path: Path

    @property
    def id(self) -> str | None:
        saved = json.loads(self.path.read_text()) if self.path.exists() else None
        return str(saved["id"]) if saved and Path(saved["transcript"]).exists() else None

    def note(self, thread_id: str, transcript: str | None) -> None:
        if transcript:  # With none, there is nothing to resume.
            write_private(self.path, json.dumps({"id": thread_id, "transcript": transcript}))
