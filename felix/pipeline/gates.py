"""A gate holds a run until a person, or auto-pilot, has approved what the agent drafted."""

import difflib
from typing import Literal

from pydantic import BaseModel

from felix.domain.reports import Proposed

CRITERIA_HEADING = "## Acceptance criteria"


class Version(BaseModel):
    text: str
    criteria: list[str] = []  # Of a spec.
    tickets: list[Proposed] = []  # Of a goal.
    by: Literal["agent", "user"] = "agent"
    feedback: str | None = None  # That led to it.

    @property
    def document(self) -> str:
        criteria = [f"{number}. {text}" for number, text in enumerate(self.criteria, start=1)]
        tickets = [
            "\n".join(
                [
                    f"\n### {number}. {each.title}"
                    + (f" (after {', '.join(map(str, each.after))})" if each.after else ""),
                    *filter(None, [each.description.strip()]),
                    *(f"- {criterion}" for criterion in each.criteria),
                    *([f"Files: {', '.join(each.files)}"] if each.files else []),
                ]
            )
            for number, each in enumerate(self.tickets, start=1)
        ]
        return "\n".join(
            [
                self.text.strip(),
                *(["", CRITERIA_HEADING, "", *criteria] if criteria else []),
                *tickets,
            ]
        )

    def changes_since(self, earlier: Version) -> str:
        lines = difflib.unified_diff(
            earlier.document.split("\n"), self.document.split("\n"), lineterm="", n=2
        )
        return "\n".join(list(lines)[2:])


class Gate(BaseModel):
    versions: list[Version] = []
    needs_draft: bool = True
    feedback: str | None = None
    approved_by: Literal["user", "auto-pilot"] | None = None
    attempts: int = 0

    def send_back(self, feedback: str | None) -> None:
        self.needs_draft, self.approved_by, self.attempts = True, None, 0
        self.feedback = "\n\n".join(filter(None, [self.feedback, feedback])) or None

    def add_draft(self, version: Version) -> None:
        self.versions.append(version.model_copy(update={"feedback": self.feedback}))
        self.needs_draft, self.feedback = False, None
