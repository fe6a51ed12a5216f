"""The one retriever, for lessons and skills: by meaning where the model is there, and always by keywords."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import islice

from felix.domain.errors import FelixError
from felix.home.paths import Home
from felix.knowledge import embedding

MOST_TERMS = 300
RELATED = 0.3  # The cosine above which a text counts though it shares no word.
FUSION = 10
NO_MODEL = "Only keywords were used. `felix skills index` fetches a model that also finds them by meaning."
# Among a handful of texts, BM25 cannot tell that these say nothing.
COMMON = re.compile(
    r"a|an|and|any|are|as|at|be|but|by|can|do|does|each|for|from|has|have|if|in|into|is|it|its|must|never"
    r"|no|not|of|on|one|only|or|py|should|so|than|that|the|then|this|to|use|was|we|when|which|with|\d+"
)
_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"[A-Z](?<=[a-z].)")  # The capital comes first, as that is quick to search for.


class Retriever:
    """With no home, it uses keywords alone."""

    def __init__(self, home: Home | None) -> None:
        self._home = home
        self.caveat: str | None = None

    def rank(self, texts: Sequence[str], query: str, least_similarity: float = RELATED) -> list[int]:
        """The positions of the texts that match, best first: both rankings, fused by reciprocal rank."""
        similar = self.similarities(texts, query) or []
        by_meaning = sorted(
            (place for place, each in enumerate(similar) if each >= least_similarity),
            key=lambda place: -similar[place],
        )
        scores: dict[int, float] = {}
        for ranking in (by_meaning, _by_keywords(texts, query)):
            for position, place in enumerate(ranking):
                scores[place] = scores.get(place, 0) + 1 / (FUSION + position)
        return sorted(scores, key=lambda place: -scores[place])

    def similarities(self, texts: Sequence[str], query: str) -> list[float] | None:
        if not self._home or not texts:
            return None
        try:
            if (directory := embedding.model_directory(self._home)).exists():
                return embedding.load(directory).similarities(texts, query)
            self.caveat = NO_MODEL
        except FelixError as error:
            self.caveat = f"Only keywords were used. {error}"
        return None

    def index(self, texts: Sequence[str]) -> int:
        assert self._home is not None
        if not (directory := embedding.model_directory(self._home)).exists():
            embedding.download(self._home)
        return len(embedding.load(directory).vectors(texts))


def _by_keywords(texts: Sequence[str], query: str) -> list[int]:
    """BM25 with stemming, from SQLite's full-text search, which indexes a thousand texts in milliseconds.

    A long query is read from its start, so put what matters most there.
    """
    terms = dict.fromkeys(_WORD.findall(_CAMEL_HUMP.sub(r" \g<0>", query).lower()))
    wanted = " OR ".join(f'"{term}"' for term in islice(filter(_tells, terms), MOST_TERMS))
    if not wanted or not texts:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize=porter, content='')")
        rows = ((position, _CAMEL_HUMP.sub(r" \g<0>", text)) for position, text in enumerate(texts))
        index.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        found = index.execute("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank", [wanted])
        return [position for (position,) in found]


def fitting[Item](items: Iterable[Item], size: Callable[[Item], int], budget: int) -> list[Item]:
    """In their order. One that is too large is passed over, since a later one may fit."""
    chosen = []
    for item in items:
        if (needed := size(item)) <= budget:
            chosen.append(item)
            budget -= needed
    return chosen


def telling_words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.lower()) if _tells(word)}


def _tells(term: str) -> bool:
    return not COMMON.fullmatch(term)
