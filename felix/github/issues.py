"""Read a repository's issues."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from felix.domain.errors import FelixError
from felix.github.session import pages, partial_query, repository_variables, session

MOST_ISSUES = 1000
FIELDS = "fragment fields on Issue { number title body url state labels(first: 50) { nodes { name } } }"
BY_NUMBER = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ...fields } } }"""
BY_LABEL = """query($owner: String!, $name: String!, $label: String!, $after: String) {
  repository(owner: $owner, name: $name) {
   issues(first: 100, after: $after, labels: [$label], states: [OPEN]) {
    pageInfo { hasNextPage endCursor } nodes { ...fields } } } }"""


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    url: str
    labels: Sequence[str]
    state: str = "OPEN"


def read_issues(token: str, slug: str, numbers: Sequence[int], label: str | None) -> list[Issue]:
    """Those with the numbers, and the open ones with the label."""
    repository = repository_variables(slug)
    nodes = []
    with session(token, f"read the issues of {slug}") as client:
        for number in numbers:
            data, errors = partial_query(client, BY_NUMBER + FIELDS, repository | {"number": number})
            if errors:
                raise FelixError(
                    f"{slug} has no issue {number} that the token can read: {errors[0]['message']}"
                )
            nodes.append(data["repository"]["issue"])
        if label:
            nodes += islice(
                pages(client, BY_LABEL + FIELDS, repository | {"label": label}, "repository.issues"),
                MOST_ISSUES + 1,
            )
    if len(nodes) > MOST_ISSUES:
        raise FelixError(
            f"That is more than {MOST_ISSUES:,} issues, which is the limit. Choose a narrower label."
        )
    by_number = {node["number"]: node for node in nodes}
    return [
        Issue(**node | {"labels": [each["name"] for each in node["labels"]["nodes"]]})
        for node in by_number.values()
    ]
