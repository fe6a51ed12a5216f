"""Runs queries against GitHub's published GraphQL schema, with its paging rules and its price in points."""

import functools
import json
from pathlib import Path

import graphql

SCHEMA = Path(__file__).parent / "node_modules/@octokit/graphql-schema/schema.json"


class Refusal(Exception):
    """An error that GitHub itself would give for one field. Any other is a fault of the caller."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


@functools.cache
def schema():
    described = json.loads(SCHEMA.read_text())
    return graphql.build_client_schema(described.get("data", described), assume_valid=True)


def connection(nodes):
    def page(_info, first=None, last=None, after=None, **_filters):
        assert 1 <= (first or last or 0) <= 100, "A connection needs `first` or `last`, from 1 to 100."
        start = int(after or 0) if first else max(0, len(nodes) - last)
        end = start + (first or last)
        info = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
        return {"totalCount": len(nodes), "nodes": nodes[start:end], "pageInfo": info}

    return page


def points(document):
    """As documented: the requests that every connection could need, divided by 100, and at least 1."""
    fragments = {each.name.value: each for each in document.definitions if each.kind == "fragment_definition"}

    def requests(node, parents):
        node = fragments[node.name.value] if node.kind == "fragment_spread" else node
        sizes = [
            each.value.value
            for each in getattr(node, "arguments", None) or ()
            if each.name.value in ("first", "last")
        ]
        children = node.selection_set.selections if node.selection_set else ()
        each = parents * int(sizes[0]) if sizes else parents
        return parents * len(sizes) + sum(requests(child, each) for child in children)

    return max(1, round(requests(document.definitions[0], 1) / 100))


def answer(root, body):
    """The reply, and its price."""
    document = graphql.parse(body["query"])
    assert not (invalid := graphql.validate(schema(), document)), invalid
    cost = points(document)
    result = graphql.execute_sync(
        schema(), document, root | {"rateLimit": {"cost": cost}}, variable_values=body["variables"]
    )
    errors = []
    for error in result.errors or ():
        assert isinstance(error.original_error, Refusal), error
        errors.append({"type": error.original_error.kind, "path": error.path, "message": error.message})
    return {"data": result.data} | ({"errors": errors} if errors else {}), cost
