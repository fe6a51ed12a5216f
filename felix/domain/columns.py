"""The board's vocabulary and its legal moves. Free of heavy imports: the CLI's help reads it."""

from enum import StrEnum


class Kind(StrEnum):
    CHANGE = "change"
    REFACTOR = "refactor"
    CHORE = "chore"


class Priority(StrEnum):
    URGENT = "urgent"
    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"


class Column(StrEnum):
    BACKLOG = "backlog"
    TODO = "todo"
    IN_PROGRESS = "in_progress"
    DEV_COMPLETE = "dev_complete"
    IN_REVIEW = "in_review"
    DONE = "done"
    BLOCKED = "blocked"

    @property
    def label(self) -> str:
        return "To Do" if self is Column.TODO else self.replace("_", " ").title()


def why_not_move(source: Column, target: Column) -> str | None:
    """Why a person may not make this move, or None if they may."""
    if source is target:
        return None
    if target is Column.DEV_COMPLETE and source is Column.IN_REVIEW:
        return "The card goes back by itself when its revision is done. To go back now, drop the revision."
    if target is Column.DEV_COMPLETE:
        return "Only Felix moves a card to Dev Complete, once its checks pass. Move it to In Progress."
    if target is Column.BLOCKED:
        return "Only Felix moves a card to Blocked. To put it aside, move it to To Do or Backlog."
    if target is Column.IN_REVIEW and source is not Column.DEV_COMPLETE:
        return f"Only a card in Dev Complete can go to In Review, and this one is in {source.label}."
    return None
