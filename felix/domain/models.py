"""Which model does a piece of work. Felix knows no model's name."""

from typing import Annotated, Literal

from pydantic import AfterValidator

ModelStage = Literal[
    "explore", "spec", "plan", "write-tests", "implement", "review", "revise", "learn", "decompose", "suggest"
]


def _name(text: str) -> str:
    name = text.strip()
    if not name or len(name) > 200 or name.startswith("-") or " " in name or not name.isprintable():
        raise ValueError(f"{text[:60]!r} cannot be a model's id. `felix models` lists your account's.")
    return name


ModelName = Annotated[str, AfterValidator(_name)]
StageModels = dict[ModelStage, ModelName]
