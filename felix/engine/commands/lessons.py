from felix.domain.errors import FelixError
from felix.domain.lessons import Lesson, LessonText, Source, Topics
from felix.domain.tickets import TicketId
from felix.engine.engine import Engine
from felix.engine.lessons import ProjectLessons
from felix.knowledge.lessons import BUDGET_CHARACTERS, as_agents_md, in_force, same_words


def list_lessons(engine: Engine, project: str | None = None, replaced: bool = False) -> list[Lesson]:
    """The pinned first, then the newest. With `replaced`, also those that a newer one has replaced."""
    lessons = engine.store.lessons.of(engine.store.projects.get(project).name)
    return lessons if replaced else in_force(lessons)


def add_lesson(
    engine: Engine, text: LessonText, project: str | None = None, topics: Topics = "", pinned: bool = False
) -> Lesson:
    with engine.board.lock:
        lesson = Lesson(
            id=engine.store.lessons.next_id(),
            project=engine.store.projects.get(project).name,
            text=engine.redact(text),
            topics=engine.redact(topics),
            pinned=pinned,
            sources=[Source(author=engine.signature())],
        )
        return _save(engine, lesson)


def edit_lesson(
    engine: Engine,
    id: TicketId,
    text: LessonText | None = None,
    topics: Topics | None = None,
    pinned: bool | None = None,
    restore: bool = False,
) -> Lesson:
    """`restore` puts a replaced lesson back in force."""
    given = engine.redact.within({"text": text, "topics": topics, "pinned": pinned})
    with engine.board.lock:
        changes = {name: value for name, value in given.items() if value is not None}
        lesson = engine.store.lessons.get(id).model_copy(update=changes)
        lesson.replaced_by = None if restore else lesson.replaced_by
        return _save(engine, lesson)


def delete_lesson(engine: Engine, id: TicketId) -> Lesson:
    with engine.board.lock:
        lesson = engine.store.lessons.get(id)
        ProjectLessons(engine, lesson.project).remove([id])
    return lesson


def export_lessons(engine: Engine, project: str | None = None) -> dict[str, str]:
    """A section for the repository's AGENTS.md."""
    return {"text": as_agents_md(list_lessons(engine, project))}


def _save(engine: Engine, lesson: Lesson) -> Lesson:
    book = ProjectLessons(engine, lesson.project)
    others = [each for each in in_force(book.all()) if each.id != lesson.id]
    if twin := same_words(others, lesson.text):
        raise FelixError(f"Lesson {twin.id} says this already.")
    pinned = sum(len(each.text) for each in (*others, lesson) if each.pinned)
    if lesson.pinned and pinned > BUDGET_CHARACTERS:
        raise FelixError(
            f"The pinned lessons would have {pinned:,} characters, and a prompt has room for "
            f"{BUDGET_CHARACTERS:,}. Unpin or shorten one first."
        )
    book.save([lesson])
    return lesson
