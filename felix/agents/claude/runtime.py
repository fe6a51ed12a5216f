import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import claude_agent_sdk
from claude_agent_sdk import ClaudeAgentOptions

from felix.agents.claude.conversation import ClaudeConversation
from felix.agents.failures import RETRIES_IN_PLACE
from felix.agents.runtime import LAUNCH, Workplace
from felix.domain.errors import FelixError
from felix.domain.models import Offer
from felix.home.paths import Home, write_private
from felix.sandbox.environment import CERTIFICATES, PROXIES, inherited

PASSED_ON = ("PATH", "LANG", "TZ", "TMPDIR", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", *CERTIFICATES, *PROXIES)
FINDS_SIGN_IN = ("HOME", "USER", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")  # Inherited, not read.
LARGEST_MESSAGE_BYTES = 64 * 1024 * 1024


class ClaudeRuntime:
    """With no key, the CLI runs as its user would run it, and finds their sign-in by itself."""

    def __init__(self, home: Home, key: str | None) -> None:
        self._home = home
        self._directory = home.file("claude")
        self._key = key
        own = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
        self._transcripts = (self._directory if key else Path(own)) / "projects"

    def offers(self) -> list[Offer]:
        from felix.agents.anthropic_key import check_key
        from felix.agents.claude.account import signed_in_models

        return [Offer(name) for name in (check_key(self._key) if self._key else signed_in_models(self._home))]

    def check(self, model: str | None) -> None:
        pass

    def remembers(self, conversation_id: str) -> bool:
        return self._transcript(conversation_id) is not None

    def open(self, conversation_id: str, workplace: Workplace, fork_of: str | None) -> ClaudeConversation:
        is_new = not self.remembers(conversation_id)
        resumed = fork_of if is_new else conversation_id
        transcript = self._transcript(resumed) if resumed else None
        options = ClaudeAgentOptions(
            cli_path=self.launcher(),
            env=self.environment(),
            cwd=workplace.worktree,
            model=workplace.model,
            system_prompt=f"{workplace.system_prompt}\n\nGive each report by calling StructuredOutput.",
            resume=resumed if transcript else None,
            fork_session=is_new and transcript is not None,
            session_id=conversation_id if is_new else None,
            # A repository's settings would run its hooks outside the sandbox.
            setting_sources=[],
            strict_mcp_config=True,
            # Otherwise `@/etc/passwd` in a ticket would attach that file.
            verbatim_prompts=True,
            extra_args={"thinking-display": "summarized"},
            max_budget_usd=workplace.budget.usd,
            # Only as a sign of life while a long answer is written.
            include_partial_messages=True,
            max_buffer_size=LARGEST_MESSAGE_BYTES,
        )
        return self._converse(options, workplace, _saved_cost(transcript) if transcript else 0)

    def _converse(
        self, options: ClaudeAgentOptions, workplace: Workplace, counted_usd: float
    ) -> ClaudeConversation:
        return ClaudeConversation(options, workplace, counted_usd)

    def _transcript(self, conversation_id: str) -> Path | None:
        """One that a crash left without an answer in it cannot be resumed."""
        for path in self._transcripts.glob(f"*/{conversation_id}.jsonl"):
            with path.open("rb") as lines:
                if any(b'"type":"assistant"' in line and line.endswith(b"\n") for line in lines):
                    return path
        return None

    def environment(self) -> dict[str, str]:
        kept = ("CLAUDE_CODE_ENTRYPOINT", *(() if self._key else FINDS_SIGN_IN))
        apart = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR"), str(self._directory))
        apart["XDG_CACHE_HOME"] = os.devnull  # It would keep a log there for every worktree, for ever.
        return {
            **{name: "" for name in os.environ if name not in kept},
            **inherited(PASSED_ON),
            **({"ANTHROPIC_API_KEY": self._key, **apart} if self._key else {}),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
            # It would tell the model of a shared stash and of commits, which the sandbox does not have.
            "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
            # Felix limits a command's time itself, and no file tool may run beside one.
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",
            "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT": "0",
            "CLAUDE_CODE_MAX_RETRIES": str(RETRIES_IN_PLACE),
            # Without this, the CLI gives up on a long Retry-After and does not say how long it was.
            "CLAUDE_CODE_RETRY_WATCHDOG": "1",
        }

    def launcher(self) -> Path:
        bundled = Path(claude_agent_sdk.__file__).parent / "_bundled" / "claude"
        if not (cli := str(bundled) if bundled.exists() else shutil.which("claude")):
            raise FelixError("This platform's claude-agent-sdk holds no Claude CLI, and none is on PATH.")
        self._directory.mkdir(exist_ok=True)
        launcher = self._directory / "launch"
        command = shlex.join([sys.executable, "-I", "-S", str(LAUNCH), cli])
        script = f'#!/bin/sh\nexec {command} "$@"\n'
        if not launcher.exists() or launcher.read_text() != script:
            write_private(launcher, script, mode=0o700)
        return launcher


def _saved_cost(transcript: Path) -> float:
    """A resumed CLI counts on from the total that it saved when it last exited cleanly."""
    with transcript.open("rb") as lines:
        saved = [line for line in lines if line.startswith(b'{"type":"cost-state"') and line.endswith(b"\n")]
    return float(json.loads(saved[-1])["totalCostUSD"]) if saved else 0
