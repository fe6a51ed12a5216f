import shutil
from pathlib import Path

from felix.agents.aider.conversation import AiderConversation
from felix.agents.aider.gateway import Service
from felix.agents.aider.rounds import ANTHROPIC_PATH, OPENAI_PATH, Installation
from felix.agents.aider.transcript import Transcript
from felix.agents.ollama.server import describe, usable_context
from felix.agents.providers import NO_ANTHROPIC_KEY, NO_OPENAI_KEY, anthropic_url, ollama_url, openai_url
from felix.agents.runtime import Workplace
from felix.agents.transcripts import AIDER
from felix.domain.errors import FelixError
from felix.domain.models import Offer
from felix.home.keys import Keys
from felix.home.paths import Home

NO_AIDER = (
    "Aider is not on PATH. It needs an environment of its own: `uv tool install --compile-bytecode "
    "--python 3.12 aider-chat`"
)
MODELS = "Name it as aider:anthropic/NAME, aider:openai/NAME or aider:ollama/NAME."


class AiderRuntime:
    def __init__(self, home: Home, keys: Keys, least_context: int) -> None:
        if not (program := shutil.which("aider")):
            raise FelixError(NO_AIDER)
        self._program = Path(program).resolve()
        self._home = home
        self._keys = keys
        self._least_context = least_context

    def offers(self) -> list[Offer]:
        """It has no models of its own, and can use those of any service that Felix has a key for."""
        return []

    def check(self, model: str | None) -> None:
        self._installation(model)

    def remembers(self, conversation_id: str) -> bool:
        return self._path(conversation_id).exists()

    def open(self, conversation_id: str, workplace: Workplace, fork_of: str | None) -> AiderConversation:
        known = next(filter(self.remembers, filter(None, (conversation_id, fork_of))), None)
        transcript = Transcript.model_validate_json(self._path(known).read_bytes()) if known else Transcript()
        aider = self._installation(workplace.model)
        return AiderConversation(aider, workplace, transcript, self._path(conversation_id))

    def _path(self, conversation_id: str) -> Path:
        return self._home.file(AIDER.format(conversation_id))

    def _installation(self, model: str | None) -> Installation:
        """A name with no service before it is one of Aider's aliases, so Aider is offered both."""
        service, _, name = model.partition("/") if model and "/" in model else ("", "", model)
        if service in ("ollama", "ollama_chat"):
            usable_context(local := describe(str(name)), self._least_context, needs_tools=False)
            ollama = Service("Ollama", f"{ollama_url()}/v1/chat/completions", {})
            return Installation(self._program, f"openai/{name}", {OPENAI_PATH: ollama}, not local.is_remote)
        if service not in ("", "anthropic", "openai"):
            raise FelixError(f"Felix has no key for {service}, so Aider cannot use {model}. {MODELS}")
        services = {}
        if service != "openai" and (key := self._keys.get("anthropic")):
            services[ANTHROPIC_PATH] = Service(
                "Anthropic", f"{anthropic_url()}/v1/messages", {"x-api-key": key}
            )
        if service != "anthropic" and (key := self._keys.get("openai")):
            bearer = {"Authorization": f"Bearer {key}"}
            services[OPENAI_PATH] = Service("OpenAI", f"{openai_url()}/chat/completions", bearer)
        if not services:
            neither = "Aider needs an Anthropic or an OpenAI API key, or a local model: aider:ollama/NAME."
            raise FelixError({"anthropic": NO_ANTHROPIC_KEY, "openai": NO_OPENAI_KEY}.get(service, neither))
        return Installation(self._program, model, services, is_free=False)
