"""Choosing lessons for a prompt, and folding new ones into those that a project has."""

import time
from collections.abc import Iterable, Sequence
from itertools import count

from felix.domain.lessons import MAX_LESSON, MAX_TOPICS, Lesson, Source, Taught
from felix.home.paths import Home
from felix.knowledge.retrieval import Retriever, fitting

BUDGET_CHARACTERS = 4000


def in_force(lessons: Iterable[Lesson]) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.replaced_by is None]


def choose(lessons: Sequence[Lesson], task: str, home: Home | None = None) -> list[Lesson]:
    """The pinned, then those that match the task, taking turns with those that bear on every change."""
    current = in_force(lessons)
    general = sorted((each for each in current if not each.topics), key=lambda each: -len(each.sources))
    matching = _matching(current, task, home)
    places = {lesson.id: place for place, lesson in enumerate(general)}
    for place, lesson in enumerate(matching):
        places[lesson.id] = min(place, places.get(lesson.id, place))
    ranked = sorted((each for each in current if each.id in places), key=lambda each: places[each.id])
    return _fitting([*(each for each in current if each.pinned), *ranked], BUDGET_CHARACTERS)


def nearest(lessons: Sequence[Lesson], remarks: str, home: Home | None = None) -> list[Lesson]:
    """Those that new remarks might repeat or contradict: all of them, for as long as they fit."""
    current = in_force(lessons)
    return _fitting([*_matching(current, remarks, home), *current], 5 * BUDGET_CHARACTERS)


def absorb(
    known: Sequence[Lesson], taught: Iterable[tuple[Taught, list[Source]]], project: str, first_id: int
) -> list[Lesson]:
    """The lessons that are new or changed. Absorbing the same again adds nothing."""
    current = {lesson.id: lesson.model_copy(deep=True) for lesson in in_force(known)}
    changed: dict[int, Lesson] = {}
    ids = count(first_id)
    for each, sources in taught:
        text = " ".join(each.text.split())
        lesson = current.get(each.same_as or 0) or same_words(current.values(), text)
        if not sources or not (lesson or 0 < len(text) <= MAX_LESSON):
            continue
        lesson = lesson or Lesson(
            id=next(ids), project=project, text=text, topics=" ".join(each.topics.split())[:MAX_TOPICS]
        )
        lesson.sources += [source for source in sources if source not in lesson.sources]
        lesson.taught_at = time.time()
        current[lesson.id] = changed[lesson.id] = lesson
        for old_id in sorted(set(each.replaces) & current.keys() - {lesson.id}):
            old = changed[old_id] = current.pop(old_id)
            lesson.pinned |= old.pinned
            old.replaced_by, old.pinned = lesson.id, False
    return list(changed.values())


def same_words(lessons: Iterable[Lesson], text: str) -> Lesson | None:
    wanted = text.casefold().rstrip(".")
    return next((lesson for lesson in lessons if lesson.text.casefold().rstrip(".") == wanted), None)


def as_agents_md(lessons: Iterable[Lesson]) -> str:
    lines = [
        f"- {lesson.text}" + (f" (Applies to: {lesson.topics})" if lesson.topics else "")
        for lesson in in_force(lessons)
    ]
    return "\n".join(["## Lessons from review", "", *lines, ""]) if lines else ""


def _matching(lessons: Sequence[Lesson], query: str, home: Home | None) -> list[Lesson]:
    return [
        lessons[place]
        for place in Retriever(home).rank([f"{each.text} {each.topics}" for each in lessons], query)
    ]


def _fitting(lessons: Iterable[Lesson], budget: int) -> list[Lesson]:
    return fitting({each.id: each for each in lessons}.values(), lambda each: len(each.text), budget)
