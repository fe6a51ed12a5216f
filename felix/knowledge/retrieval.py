"""BM25 with stemming, from SQLite's full-text search. Indexing a thousand short texts takes milliseconds."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import islice

MOST_TERMS = 300
# Among a handful of texts, BM25 cannot tell that these say nothing.
COMMON = re.compile(
    r"a|an|and|any|are|as|at|be|but|by|can|do|does|each|for|from|has|have|if|in|into|is|it|its|must|never"
    r"|no|not|of|on|one|only|or|py|should|so|than|that|the|then|this|to|use|was|we|when|which|with|\d+"
)
_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def rank(texts: Sequence[str], query: str) -> list[int]:
    """The positions of the texts that share a word with the query, best first.

    A long query is read from its start, so put what matters most there.
    """
    terms = dict.fromkeys(_WORD.findall(_CAMEL_HUMP.sub(" ", query).lower()))
    wanted = " OR ".join(f'"{term}"' for term in islice(filter(_tells, terms), MOST_TERMS))
    if not wanted or not texts:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize=porter, content='')")
        rows = ((position, _CAMEL_HUMP.sub(" ", text)) for position, text in enumerate(texts))
        index.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        found = index.execute("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank", [wanted])
        return [position for (position,) in found]


def telling_words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.lower()) if _tells(word)}


def _tells(term: str) -> bool:
    return not COMMON.fullmatch(term)
