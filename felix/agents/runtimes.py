"""The runtimes by name. Each is imported only when it is wanted, as some are optional and all are slow."""

from importlib.util import find_spec
from typing import assert_never

from felix.agents.providers import NO_ANTHROPIC_KEY, NO_OPENAI_KEY
from felix.agents.runtime import Runtime
from felix.domain.errors import FelixError
from felix.domain.models import RuntimeName
from felix.domain.settings import Settings
from felix.home.keys import Keys
from felix.home.paths import Home

NO_CODEX = (
    "Codex is not installed. Run `pip install openai-codex` where Felix is installed, or in a checkout: "
    "`.venv/bin/uv sync --inexact --extra codex`"
)


def runtime_named(name: RuntimeName, home: Home, keys: Keys, settings: Settings) -> Runtime:
    """Raises a FelixError, with the remedy, if it is not installed or has no key."""
    match name:
        case "claude":
            from felix.agents.claude.runtime import ClaudeRuntime

            key = None if settings.use_cli_login else keys.get("anthropic")
            if not (key or settings.use_cli_login):
                raise FelixError(NO_ANTHROPIC_KEY)
            return ClaudeRuntime(home, key)
        case "codex":
            if not find_spec("openai_codex"):
                raise FelixError(NO_CODEX)
            if not (key := keys.get("openai")):
                raise FelixError(NO_OPENAI_KEY)
            from felix.agents.codex.runtime import CodexRuntime

            return CodexRuntime(home, key)
        case "aider":
            from felix.agents.aider.runtime import AiderRuntime

            return AiderRuntime(home, keys, settings.least_context_tokens)
        case "ollama":
            from felix.agents.ollama.runtime import OllamaRuntime

            return OllamaRuntime(home, settings.least_context_tokens)
    assert_never(name)
