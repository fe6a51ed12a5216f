import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from felix.domain.errors import FelixError


def read_saved[Collected](path: Path, collect: Callable[[Any], Collected], *, if_damaged: str) -> Collected:
    """Empty if there is no such file. `if_damaged` is how to get its content back."""
    try:
        return collect(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return collect(())
    except (ValueError, TypeError) as error:
        raise FelixError(f"{path} is damaged. Delete it and {if_damaged}.") from error
