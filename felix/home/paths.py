import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    data: Path
    workspace: Path

    @classmethod
    def at(cls, root: Path) -> Home:
        root = root.expanduser().resolve()
        return cls(data=root, workspace=root / "felix-kanban")

    @classmethod
    def locate(cls) -> Home:
        if root := os.environ.get("FELIX_HOME"):
            return cls.at(Path(root))
        data = platformdirs.user_data_path("felix", appauthor=False)
        return cls(data=data.resolve(), workspace=(Path.home() / "felix-kanban").resolve())

    def file(self, name: str) -> Path:
        """A path in the data directory, which only its owner may enter."""
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data / name

    @property
    def database(self) -> Path:
        return self.file("felix.duckdb")


def write_private(path: Path, text: str, mode: int = 0o600, *, durable: bool = False) -> None:
    """Replace a file in one step, so that no reader sees it half written or open to others."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            if durable:
                file.flush()
                os.fsync(descriptor)
        Path(temporary).chmod(mode)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
