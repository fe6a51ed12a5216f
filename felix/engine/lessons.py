"""One project's lessons. Every change is stored, then announced."""

from typing import TYPE_CHECKING

from felix.domain.lessons import Lesson, Source, Taught
from felix.knowledge.lessons import absorb, in_force

if TYPE_CHECKING:
    from felix.engine.engine import Engine


class ProjectLessons:
    def __init__(self, engine: Engine, project: str) -> None:
        self._engine = engine
        self._project = project

    def all(self) -> list[Lesson]:
        return self._engine.store.lessons.of(self._project)

    def absorb(self, taught: list[tuple[Taught, list[Source]]]) -> list[Lesson]:
        """Returns those that are new, or were taught again."""
        with self._engine.board.lock:
            changed = absorb(self.all(), taught, self._project, self._engine.store.lessons.next_id())
            self.save(changed)
        return in_force(changed)

    def save(self, lessons: list[Lesson]) -> None:
        self._engine.store.lessons.save(lessons)
        self._engine.feed.publish("lessons", project=self._project)

    def remove(self, ids: list[int]) -> None:
        self._engine.store.lessons.remove(ids)
        self._engine.feed.publish("lessons", project=self._project)
