from hypothesis import given
from hypothesis import strategies as st

from felix.domain.lessons import Lesson, Source, Taught
from felix.knowledge.lessons import BUDGET_CHARACTERS, absorb, choose, in_force
from felix.knowledge.retrieval import Retriever


def test_words_match_across_endings_and_the_parts_of_identifiers():
    texts = ["Escape the HTML.", "Prices are formatted by formatPrice.", "The retry loop backs off."]
    assert Retriever(None).rank(texts, "The format_price helper") == [1]
    assert Retriever(None).rank(texts, "retries") == [2]


@given(st.lists(st.text(), max_size=5), st.text() | st.text('ab "*-:^()NEAR OR'))
def test_any_text_is_only_words(texts, query):
    assert set(Retriever(None).rank(texts, query)) <= set(range(len(texts)))


def test_among_a_thousand_the_pinned_and_the_relevant_fit_the_budget():
    lessons = [Lesson(id=n, project="p", text=f"General advice, number {n}.") for n in range(998)]
    lessons += [
        Lesson(id=998, project="p", text="Round half up.", topics="invoice tax"),
        Lesson(id=999, project="p", text="Mind the locks.", topics="database", pinned=True),
    ]
    chosen = choose(lessons, "Fix the taxes on invoices")
    assert {998, 999} <= {lesson.id for lesson in chosen[:3]}
    assert sum(len(lesson.text) for lesson in chosen) <= BUDGET_CHARACTERS


ids = st.integers(0, 6)
taught = st.builds(
    Taught,
    text=st.sampled_from(["A", "a.", "B", "C", ""]),
    sources=st.just([1]),
    same_as=st.none() | ids,
    replaces=st.lists(ids, max_size=2),
)


@given(st.lists(st.lists(taught, max_size=4), max_size=4))
def test_whatever_the_model_says_no_lesson_is_lost_or_doubled_or_replaced_in_a_circle(rounds):
    lessons = {1: Lesson(id=1, project="p", text="Pinned", pinned=True)}
    for each in rounds:
        changed = absorb(
            list(lessons.values()), [(one, [Source(author="x")]) for one in each], "p", len(lessons) + 1
        )
        lessons |= {lesson.id: lesson for lesson in changed}
    current = in_force(lessons.values())
    assert len({lesson.text.lower().rstrip(".") for lesson in current}) == len(current)
    assert sum(lesson.pinned for lesson in current) == 1
    for lesson in lessons.values():
        for _ in lessons:
            lesson = lessons.get(lesson.replaced_by, lesson)  # noqa: PLW2901
        assert lesson in current
