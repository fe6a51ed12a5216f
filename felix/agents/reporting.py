"""How a report's shape, and a command's result, are put to a model."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from felix.domain.redaction import Redactor
from felix.domain.text import shorten
from felix.sandbox.process import Completed

SHOWN_CHARACTERS = 20_000
SETUP = "Run the project's setup again, with the network. Call it after changing a dependency manifest."


class LeanSchema(GenerateJsonSchema):
    """Titles and defaults would be paid for in every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}


class StrictSchema(LeanSchema):
    """OpenAI takes only schemas in which every field is required, and no other is allowed."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        return True

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return super().model_schema(schema) | {"additionalProperties": False}


def as_result(completed: Completed, redact: Redactor) -> str:
    text = shorten(redact(completed.output), SHOWN_CHARACTERS)
    if not completed.ok:
        text += f"\n[The command {completed.ending}.]"
    return text or "[No output.]"
