"""Ask the Claude CLI about the sign-in that its user made. Felix never sees the tokens."""

import json
import os
import subprocess

import anyio
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ClaudeSDKError

from felix.agents.claude.runtime import ClaudeRuntime
from felix.domain.errors import FelixError
from felix.home.paths import Home

NOT_SIGNED_IN = "The Claude CLI is not signed in. Run `claude` in a terminal, and sign in there yourself."


def require_sign_in(home: Home) -> None:
    runtime = ClaudeRuntime(home, key=None)
    argv, env = [str(runtime.launcher()), "auth", "status", "--json"], os.environ | runtime.environment()
    said = subprocess.run(
        argv, env=env, cwd=home.data, capture_output=True, text=True, timeout=60, check=False
    )
    if said.returncode or not json.loads(said.stdout).get("loggedIn"):
        raise FelixError(NOT_SIGNED_IN)


def signed_in_models(home: Home) -> list[str]:
    runtime = ClaudeRuntime(home, key=None)
    options = ClaudeAgentOptions(
        cli_path=runtime.launcher(),
        env=runtime.environment(),
        cwd=home.data,
        setting_sources=[],
        strict_mcp_config=True,
    )

    async def ask() -> list[str]:
        async with ClaudeSDKClient(options) as client:
            models = (await client.get_server_info() or {}).get("models", [])
        return [model["value"] for model in models if model["value"] != "default"]

    try:
        return anyio.run(ask)
    except ClaudeSDKError as error:
        raise FelixError(f"The Claude CLI did not list its models: {error}") from error
