"""What a project's reviewers have taught, in a form short enough to go into every prompt."""

import time
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

MAX_LESSON = 500
MAX_TOPICS = 200


def _text(text: str) -> str:
    lesson = " ".join(text.split())
    if not lesson or len(lesson) > MAX_LESSON:
        raise ValueError(f"A lesson has from 1 to {MAX_LESSON} characters, and this has {len(lesson):,}.")
    return lesson


def _topics(text: str) -> str:
    if len(topics := " ".join(text.split())) > MAX_TOPICS:
        raise ValueError(f"The topics have {len(topics):,} characters, and the limit is {MAX_TOPICS}.")
    return topics


LessonText = Annotated[str, AfterValidator(_text)]
Topics = Annotated[str, AfterValidator(_topics)]


class Source(BaseModel):
    author: str
    quote: str = ""
    ticket_id: int | None = None
    url: str | None = None


class Lesson(BaseModel):
    id: int
    project: str
    text: str
    topics: str = ""  # Words and paths that call for it. With none, it bears on every change.
    pinned: bool = False
    sources: list[Source] = []
    replaced_by: int | None = None
    taught_at: float = Field(default_factory=time.time)


class Taught(BaseModel):
    # A lesson as the model drew it from some remarks. A docstring would be sent with every request.
    text: str
    sources: list[int]
    topics: str = ""
    same_as: int | None = None
    replaces: list[int] = []
