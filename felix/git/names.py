from collections.abc import Container
from itertools import count

from slugify import slugify


def branch_name(ticket_id: int, title: str, taken: Container[str] = ()) -> str:
    slug = slugify(title, max_length=40, word_boundary=True, save_order=True) or "ticket"
    return first_free(f"felix/{ticket_id}-{slug}", taken)


def directory_name(repository: str, taken: Container[str]) -> str:
    slug = slugify(repository, max_length=60, regex_pattern=r"[^-a-z0-9_.]+").strip(".-")
    return first_free(slug or "repository", taken)


def first_free(name: str, taken: Container[str]) -> str:
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
