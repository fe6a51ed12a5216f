"""The HTTP API's description, made from the command table."""

import functools
import inspect
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, create_model
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from felix.engine.commands.table import COMMANDS, arguments_of

REFUSALS = {
    "400": "The command was refused. Nothing was changed.",
    "401": "The key is missing, wrong or revoked.",
    "403": "The key's role is too low.",
    "413": "The request is larger than 8 MiB.",
}
ARGUMENTS: JsonSchemaMode = "validation"
ANSWER: JsonSchemaMode = "serialization"


@functools.cache
def description() -> dict[str, Any]:
    refusal: type[BaseModel] = create_model("Refusal", error=(str, ...))
    answers: dict[str, type[BaseModel]] = {
        name: create_model(
            f"{name}_answer", result=(inspect.signature(command.handler).return_annotation, ...)
        )
        for name, command in COMMANDS.items()
    }
    results: list[type[BaseModel]] = [refusal, *answers.values()]
    references, schemas = models_json_schema(
        [(arguments_of(name), ARGUMENTS) for name in COMMANDS] + [(each, ANSWER) for each in results],
        ref_template="#/components/schemas/{model}",
    )

    def operation(name: str) -> dict[str, Any]:
        handler, role = COMMANDS[name]
        refused = _content(references[refusal, ANSWER])
        return {
            "operationId": name,
            "summary": name.replace("_", " ").capitalize(),
            "description": f"{inspect.getdoc(handler) or ''}\n\nThe least role: {role}.".strip(),
            "tags": [handler.__module__.rpartition(".")[2]],
            "x-role": role,
            "requestBody": _content(references[arguments_of(name), ARGUMENTS]),
            "responses": {
                "200": {"description": "Done.", **_content(references[answers[name], ANSWER])},
                **{status: {"description": text, **refused} for status, text in REFUSALS.items()},
            },
        }

    return {
        "openapi": "3.1.0",
        "info": {"title": "Felix", "version": version("felix")},
        "security": [{"token": []}],
        "paths": {f"/api/{name}": {"post": operation(name)} for name in sorted(COMMANDS)},
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
