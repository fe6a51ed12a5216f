"""What Felix's own reporters write: a JSON object for each test, and a last one when the run has ended."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from felix.proof.results import Outcome
from felix.proof.runners.base import Case, Site, text_of

REPORT = "report.jsonl"


class _Line(BaseModel):
    file: str = ""
    names: list[str] = []
    outcome: Literal["PASSED", "FAILED", "BROKEN", "SKIPPED", "END"]
    message: str = ""


def read_lines(site: Site) -> list[Case] | None:
    try:
        lines = [
            _Line.model_validate_json(line) for line in text_of(site.reports / REPORT).split("\n") if line
        ]
    except ValidationError:
        return None
    if not lines or lines[-1].outcome != "END":
        return None
    return [
        Case("::".join([site.name(line.file), *line.names]), Outcome[line.outcome], line.message)
        for line in lines[:-1]
    ]
