"""Turn the SDK's messages into a run's events. Commands are logged by the sandbox, as they run."""

from pathlib import Path
from typing import Any

from claude_agent_sdk import (
    AssistantMessage,
    TextBlock,
    ThinkingBlock,
    ToolResultBlock,
    ToolUseBlock,
    UserMessage,
)

from felix.agents.narration import log_edit
from felix.domain.events import EventKind, Log
from felix.domain.text import shorten


class Narrator:
    def __init__(self, log: Log, worktree: Path) -> None:
        self._log = log
        self._worktree = worktree
        self._calls: dict[str, ToolUseBlock] = {}
        self.report: object = None

    def begin_turn(self) -> None:
        self._calls.clear()
        self.report = None

    @property
    def awaits_command(self) -> bool:
        return any(call.name.startswith("mcp__felix__") for call in self._calls.values())

    def assistant(self, message: AssistantMessage) -> None:
        for block in message.content:
            match block:
                case ThinkingBlock(thinking=text) if text.strip():
                    self._log(EventKind.THINKING, text)
                case TextBlock(text=text) if text.strip():
                    self._log(EventKind.TEXT, text)
                case ToolUseBlock():
                    # Taken now: at the end of its budget, the CLI stops without running the call.
                    is_last_word = block.name == "StructuredOutput" and not self._calls
                    self.report = block.input if is_last_word else None
                    self._calls[block.id] = block

    def results(self, message: UserMessage) -> None:
        """A call is told once it has a result, so that a refused edit is never shown as made."""
        for block in message.content:
            if isinstance(block, ToolResultBlock) and (call := self._calls.pop(block.tool_use_id, None)):
                if block.is_error:
                    self.report = None
                    self._log(EventKind.TOOL_ERROR, shorten(_text(block), 2000), tool=call.name)
                else:
                    self._succeeded(call, message.tool_use_result)

    def _succeeded(self, call: ToolUseBlock, result: Any) -> None:
        given = call.input.get("file_path") or call.input.get("path") or ""
        path = str(given).removeprefix(f"{self._worktree}/")
        if call.name == "Read":
            self._log(EventKind.READ, path)
        elif call.name in ("Glob", "Grep"):
            self._log(EventKind.SEARCH, str(call.input.get("pattern", "")), tool=call.name, path=path)
        elif call.name in ("Write", "Edit"):
            log_edit(self._log, path, _patch(call, result), tool=call.name)


def _patch(call: ToolUseBlock, result: Any) -> list[str]:
    if hunks := isinstance(result, dict) and result.get("structuredPatch"):
        return [line for hunk in hunks for line in (f"@@ line {hunk['newStart']}", *hunk["lines"])]
    return [f"+{line}" for line in str(call.input.get("content", "")).splitlines()]


def _text(block: ToolResultBlock) -> str:
    if isinstance(block.content, list):
        return "\n".join(str(part.get("text", "")) for part in block.content)
    return (block.content or "").removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
