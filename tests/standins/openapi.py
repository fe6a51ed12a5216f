"""Builds whole replies from GitHub's published description of its API, and checks them against it."""

import functools
import json
from pathlib import Path

from openapi_schema_validator import OAS30Validator

DESCRIPTION = Path(__file__).parent / "node_modules/@octokit/openapi/generated/api.github.com.json"
BLANKS = {"integer": 1, "number": 1, "boolean": False, "array": [], "string": "x"}


@functools.cache
def description():
    assert DESCRIPTION.exists(), "Run scripts/test, which installs @octokit/openapi."
    return json.loads(DESCRIPTION.read_text())


def resolved(node):
    while "$ref" in node:
        _, _, group, name = node["$ref"].split("/")
        node = description()["components"][group][name]
    return node


def check(value, schema):
    OAS30Validator({"allOf": [schema], "components": description()["components"]}).validate(value)


def filled(value, schema):
    """`value`, with every required field that it lacks. A field that GitHub does not have is an error."""
    schema = resolved(schema)
    if isinstance(value, list):
        return [filled(item, schema["items"]) for item in value]
    if alternatives := schema.get("oneOf") or schema.get("anyOf"):
        return filled(value, alternatives[0])
    if value is ...:
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("nullable"):
            return None
        if schema.get("type") in BLANKS:
            return "2026-01-01T00:00:00Z" if schema.get("format") == "date-time" else BLANKS[schema["type"]]
        value = {}
    if not isinstance(value, dict):
        return value
    names = dict.fromkeys([*value, *schema.get("required", [])])
    return {name: filled(value.get(name, ...), schema["properties"][name]) for name in names}


def reply(method, route, status, value):
    responses = description()["paths"][route][method]["responses"]
    if status >= 400 and str(status) not in responses:
        return value  # The description leaves out some refusals that GitHub is known to give.
    schema = resolved(responses[str(status)])["content"]["application/json"]["schema"]
    whole = filled(value, schema)
    check(whole, schema)
    return whole


def check_request(method, route, body):
    check(body, description()["paths"][route][method]["requestBody"]["content"]["application/json"]["schema"])
