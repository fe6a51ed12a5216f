from collections.abc import Sequence

from felix.domain.errors import FelixError
from felix.domain.lessons import Lesson
from felix.store.database import Database


class Lessons:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, project: str) -> list[Lesson]:
        """Replaced ones too. The pinned come first, then the newest."""
        return self._where("project = ? ORDER BY pinned DESC, taught_at DESC, id DESC", project)

    def get(self, lesson_id: int) -> Lesson:
        for lesson in self._where("id = ?", lesson_id):
            return lesson
        raise FelixError(f"There is no lesson {lesson_id}.")

    def next_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) + 1 FROM lessons"))

    def save(self, lessons: Sequence[Lesson]) -> None:
        self._database.insert("lessons", lessons, replace=True)

    def remove(self, ids: Sequence[int]) -> None:
        """The row stays, blank and in no project, so that its number is not used again."""
        self.save([Lesson(id=each, project="", text="") for each in ids])

    def _where(self, condition: str, *parameters: object) -> list[Lesson]:
        return self._database.models(Lesson, "lessons", f"project != '' AND {condition}", *parameters)
