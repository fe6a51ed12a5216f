import json
from pathlib import Path
from typing import Any

from felix.domain.errors import FelixError


def read_mapping(path: Path, *, if_damaged: str) -> dict[str, Any]:
    """Empty if there is no such file. `if_damaged` is how to get its content back."""
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise FelixError(f"{path} is damaged. Delete it and {if_damaged}.") from error
