"""What an Ollama server has, and how much of a prompt each model would really see."""

from dataclasses import dataclass
from typing import Any

import requests

from felix.agents.providers import ollama_url, said_by
from felix.domain.errors import FelixError
from felix.domain.models import Offer
from felix.domain.text import some

ANSWER_SECONDS = 5
LOADING_SECONDS = 300


@dataclass(frozen=True)
class LocalModel:
    name: str
    longest_context: int | None  # What it was trained for.
    has_tools: bool
    is_remote: bool  # One of Ollama's cloud models.

    def why_unfit(self, least_context: int, *, needs_tools: bool = True) -> str | None:
        if needs_tools and not self.has_tools:
            return (
                f"{self.name} cannot call tools. Choose another model, or use it as aider:ollama/{self.name}."
            )
        if self.longest_context and self.longest_context < least_context:
            return (
                f"{self.name} takes at most {self.longest_context:,} tokens of context, and Felix wants "
                f"{least_context:,}. Choose another model, or lower that with `felix settings "
                "--least-context`."
            )
        return None


def offers(least_context: int) -> list[Offer]:
    models = [describe(name) for name in _names()]
    return [
        Offer(f"ollama:{each.name}", each.longest_context, each.why_unfit(least_context)) for each in models
    ]


def describe(name: str) -> LocalModel:
    shown = _ask("show", {"model": name})
    facts = shown.get("model_info") or {}
    return LocalModel(
        name,
        longest_context=facts.get(f"{facts.get('general.architecture')}.context_length"),
        has_tools="tools" in shown.get("capabilities", ["tools"]),
        is_remote=bool(shown.get("remote_host")),
    )


def usable_context(model: LocalModel, least_context: int, *, needs_tools: bool = True) -> int | None:
    """Loads the model, since only then does Ollama tell. It cuts a longer prompt short without a word."""
    if reason := model.why_unfit(least_context, needs_tools=needs_tools):
        raise FelixError(reason)
    if model.is_remote:
        return model.longest_context
    _ask("generate", {"model": model.name}, LOADING_SECONDS)
    spellings = (model.name.lower(), f"{model.name.lower()}:latest")
    loaded = (each for each in _ask("ps")["models"] if each["name"].lower() in spellings)
    context: int | None = next((each.get("context_length") for each in loaded), None)
    if context and context < least_context:
        raise FelixError(
            f"Ollama gives {model.name} a context of {context:,} tokens, and would silently cut prompts "
            f"short. Felix wants {least_context:,}. Restart it as: `OLLAMA_CONTEXT_LENGTH={least_context} "
            "ollama serve`"
        )
    return context


def _names() -> list[str]:
    return [each["name"] for each in _ask("tags")["models"]]


def _ask(what: str, body: dict[str, str] | None = None, seconds: float = ANSWER_SECONDS) -> Any:
    try:
        answer = requests.request(
            "POST" if body else "GET", f"{ollama_url()}/api/{what}", json=body, timeout=seconds
        )
        if answer.status_code == 404 and body:
            has = f"It has {some(names)}" if (names := _names()) else "It has none"
            raise FelixError(
                f"Ollama has no model {body['model']}. {has}. Run: `ollama pull {body['model']}`"
            )
        if not answer.ok:
            raise FelixError(f"Ollama, at {ollama_url()}, answered {answer.status_code}: {said_by(answer)}")
        return answer.json()
    except (requests.RequestException, ValueError) as error:
        raise FelixError(
            "No Ollama server answers. Run `ollama serve`, or give its address in OLLAMA_HOST."
        ) from error
