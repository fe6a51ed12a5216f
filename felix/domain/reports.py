"""What the model hands back at the end of every stage. The descriptions are part of its prompt."""

from typing import Literal

from pydantic import BaseModel, Field

from felix.domain.lessons import Taught


class CriterionTests(BaseModel):
    criterion: int = Field(description="Counted from 1")
    tests: list[str] = Field(default=[], description="Named as the runner takes them")
    untestable: str | None = Field(default=None, description="Why no test can show it")


class Retired(BaseModel):
    test: str
    reason: str


class Finding(BaseModel):
    severity: Literal["blocker", "note"]
    path: str = ""
    line: int | None = None
    text: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


class Answer(BaseModel):
    comment_id: str
    text: str


class Proposed(BaseModel):
    title: str
    description: str = ""
    criteria: list[str] = []
    kind: Literal["change", "refactor", "chore"] = "change"
    after: list[int] = []
    files: list[str] = []


class Report(BaseModel):
    summary: str = Field(description="What this stage found or did, in full, as Markdown")
    blocked: str | None = Field(default=None, description="Why a person is needed; ends the run")
    files: list[str] = []
    orientation: str | None = None
    criteria: list[str] = []
    tickets: list[Proposed] = []
    tests: list[CriterionTests] = []
    retired: list[Retired] = []
    findings: list[Finding] = []
    replies: list[Answer] = []
    lessons: list[Taught] = []
    wrong_test: str | None = None
    commit_message: str | None = None
    pr_title: str | None = None
    pr_description: str | None = None

    def claims_for(self, goals: list[str]) -> list[CriterionTests]:
        return [claim for claim in self.tests if 1 <= claim.criterion <= len(goals)]
