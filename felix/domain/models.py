"""Which runtime and model do a piece of work. Felix knows no model's name."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, cast, get_args

from pydantic import AfterValidator

ModelStage = Literal[
    "explore", "spec", "plan", "write-tests", "implement", "review", "revise", "learn", "decompose", "suggest"
]
RuntimeName = Literal["claude", "codex", "aider", "ollama"]
RUNTIMES: tuple[RuntimeName, ...] = get_args(RuntimeName)
MOST_ENTRANTS = 3


class Choice(NamedTuple):
    """Written `RUNTIME:MODEL`. A runtime alone means its default model, and a model alone is Claude's."""

    runtime: RuntimeName
    model: str | None

    @classmethod
    def of(cls, name: str | None) -> Choice:
        prefix, _, rest = (name or "claude").partition(":")
        if prefix.lower() in RUNTIMES:
            return cls(cast(RuntimeName, prefix.lower()), rest or None)
        return cls("claude", name)

    def __str__(self) -> str:
        if self.runtime == "claude" and self.model and not re.search("[:/]", self.model):
            return self.model
        return f"{self.runtime}:{self.model}" if self.model else self.runtime


@dataclass(frozen=True)
class Offer:
    model: str  # As a user would choose it.
    context_tokens: int | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Readiness:
    name: RuntimeName
    is_chosen: bool  # By the board or a project.
    problem: str | None
    models: list[Offer]


def _name(text: str) -> str:
    name = text.strip()
    choice = Choice.of(name)
    if (
        not name
        or len(name) > 200
        or " " in name
        or not name.isprintable()
        or (choice.model or " ")[0] == "-"
    ):
        raise ValueError(
            f"{text[:60]!r} cannot be a model's id. `felix models` lists those that you can use."
        )
    prefix, *rest = re.split("[:/]", name, maxsplit=1)
    if rest and choice.model == name:
        # It would be sent to Anthropic, which may be just what was not wanted.
        runtime = prefix.lower().replace("openai", "codex")
        guess = f"{runtime}:{rest[0]}" if runtime in RUNTIMES else f"ollama:{name}"
        raise ValueError(
            f"{name} names no runtime. Begin with one of {', '.join(RUNTIMES)} and a colon, as in {guess}."
        )
    if choice == ("ollama", None):
        raise ValueError(
            "Ollama has no default model. Name one, as in ollama:NAME. `felix models` lists them."
        )
    return str(choice)


def _priced(name: str) -> str:
    if Choice.of(name).runtime == "claude" or Choice.of(name).model is None:
        raise ValueError(
            f"{name} cannot have a price. Name one model that is not Claude's, such as codex:NAME."
        )
    return name


def _entrants(names: list[str]) -> list[str]:
    if len(names) == 1 or len(names) > MOST_ENTRANTS:
        raise ValueError(f"A race takes two or three models, and this one has {len(names)}.")
    return names


ModelName = Annotated[str, AfterValidator(_name)]
PricedModel = Annotated[ModelName, AfterValidator(_priced)]
StageModels = dict[ModelStage, ModelName]
Entrants = Annotated[list[ModelName], AfterValidator(_entrants)]
