from collections.abc import Sequence

from felix.domain.review import Comment
from felix.store.database import Database


class Comments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, run_id: int) -> list[Comment]:
        return self._database.models(Comment, "comments", 'run_id = ? ORDER BY "at", id', run_id)

    def save(self, comments: Sequence[Comment]) -> None:
        self._database.insert("comments", comments, replace=True)

    def remove(self, run_id: int, ids: Sequence[str]) -> None:
        if ids:
            self._database.execute("DELETE FROM comments WHERE run_id = ? AND id IN ?", run_id, list(ids))
