"""Search skills.sh."""

import os

import requests
from pydantic import BaseModel, ValidationError

from felix.domain.errors import FelixError

SECONDS = 15


class Listing(BaseModel):
    name: str
    source: str = ""
    installs: int = 0


class _Answer(BaseModel):
    skills: list[Listing]


def search(query: str, most: int = 10) -> list[Listing]:
    address = os.environ.get("SKILLS_API_URL", "https://skills.sh").rstrip("/")
    try:
        response = requests.get(
            f"{address}/api/search", params={"q": query, "limit": str(most)}, timeout=SECONDS
        )
        response.raise_for_status()
        return _Answer.model_validate_json(response.content).skills[:most]
    except requests.RequestException as error:
        status = (
            f"answered {error.response.status_code}" if error.response is not None else "could not be reached"
        )
        raise FelixError(f"{address} {status}.") from error
    except ValidationError as error:
        raise FelixError(f"{address} answered in a form that Felix does not know.") from error
