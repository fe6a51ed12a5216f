from pathlib import Path


def shipped(name: str) -> Path:
    """A file of notebooks/, which a wheel holds inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    return (package if (package / "notebooks").is_dir() else package.parent) / "notebooks" / name
