"""Codex runs with no environment of its own: no shell and no files, only the tools that Felix lends it."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

from codex_cli_bin import bundled_codex_path
from openai_codex import CodexError
from openai_codex.client import CodexClient, CodexConfig

from felix.agents.codex.conversation import CodexConversation
from felix.agents.codex.thread import Thread
from felix.agents.failures import RETRIES_IN_PLACE
from felix.agents.providers import openai_url
from felix.agents.runtime import LAUNCH, Workplace
from felix.agents.transcripts import CODEX
from felix.domain.errors import FelixError
from felix.domain.models import Offer
from felix.home.paths import Home
from felix.sandbox.environment import CERTIFICATES, PROXIES, inherited

# Each would reach the host or the network past the sandbox, or would spend without being counted.
FEATURES_OFF = (
    *("apps", "plugins", "remote_plugin", "hooks", "multi_agent", "goals", "image_generation", "view_image"),
    *("shell_tool", "unified_exec", "shell_snapshot", "browser_use", "computer_use", "sleep_tool"),
    *("tool_suggest", "skill_search", "workspace_dependencies", "api_key_model_discovery"),
    *("unbounded_connection_retries", "enable_request_compression"),
)
SETTINGS = {
    "model_provider": "felix",
    "model_providers.felix.name": "OpenAI, for Felix",
    "model_providers.felix.env_key": "OPENAI_API_KEY",
    "model_providers.felix.request_max_retries": RETRIES_IN_PLACE,
    "model_providers.felix.stream_max_retries": 0,
    "model_reasoning_summary": "auto",
    "web_search": "disabled",
    "agents.enabled": False,
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "tools.experimental_request_user_input.enabled": False,
    **{f"features.{name}": False for name in FEATURES_OFF},
}


class CodexRuntime:
    def __init__(self, home: Home, key: str) -> None:
        self._directory = home.file("codex")
        self._data, self._key = home.data, key

    def offers(self) -> list[Offer]:
        try:
            with closing(CodexClient(self._config())) as client:
                client.start()
                client.initialize()
                return [Offer(f"codex:{model.id}") for model in client.model_list().data]
        except CodexError as error:
            raise FelixError(f"Codex did not list its models: {error}") from error

    def check(self, model: str | None) -> None:
        pass

    def remembers(self, conversation_id: str) -> bool:
        return self._thread(conversation_id).id is not None

    def open(self, conversation_id: str, workplace: Workplace, fork_of: str | None) -> CodexConversation:
        earlier = self._thread(fork_of).id if fork_of else None
        return CodexConversation(self._config(), workplace, self._thread(conversation_id), earlier)

    def _thread(self, conversation_id: str) -> Thread:
        return Thread(self._data / CODEX.format(conversation_id))

    def _config(self) -> CodexConfig:
        self._directory.mkdir(exist_ok=True)
        settings = SETTINGS | {"model_providers.felix.base_url": openai_url()}
        options = (each for name, value in settings.items() for each in ("-c", f"{name}={json.dumps(value)}"))
        program: Path = bundled_codex_path()
        return CodexConfig(
            launch_args_override=(
                *(sys.executable, "-I", "-S", str(LAUNCH), str(program)),
                *(*options, "app-server", "--listen", "stdio://"),
            ),
            # Not the worktree, whose .codex/ could start programs.
            cwd=str(self._directory),
            env={
                **dict.fromkeys(os.environ, ""),
                **inherited(("PATH", "LANG", "TZ", *CERTIFICATES, *PROXIES)),
                **dict.fromkeys(("HOME", "CODEX_HOME"), str(self._directory)),
                "OPENAI_API_KEY": self._key,
            },
        )
