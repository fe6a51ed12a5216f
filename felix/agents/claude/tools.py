"""The agent's tools, the hook that confines them, and the shape of its report."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anyio
from anyio import to_thread
from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, create_sdk_mcp_server, tool
from claude_agent_sdk.types import HookContext, HookInput, HookJSONOutput

from felix.agents.guard import READERS, WRITERS, why_refused
from felix.agents.reporting import SETUP, LeanSchema, as_result
from felix.agents.runtime import Workplace
from felix.domain.stops import Interrupted
from felix.sandbox.process import Completed
from felix.sandbox.sandbox import Limits


def with_tools(
    options: ClaudeAgentOptions, workplace: Workplace, limits: Callable[[], Limits], interrupted: anyio.Event
) -> ClaudeAgentOptions:
    @tool("shell", workplace.shell_description, {"command": str})
    async def shell(arguments: dict[str, Any]) -> dict[str, Any]:
        return await _result(lambda: workplace.shell(arguments["command"], limits()), workplace, interrupted)

    @tool("setup", SETUP, {})
    async def setup(_: dict[str, Any]) -> dict[str, Any]:
        assert workplace.setup is not None
        return await _result(workplace.setup, workplace, interrupted)

    async def guard(call: HookInput, _id: str | None, _context: HookContext) -> HookJSONOutput:
        assert call["hook_event_name"] == "PreToolUse"
        if workplace.stop.is_set():
            refusal: str | None = "The run is stopping."
        elif workplace.has_guidance() and call["tool_name"] != "StructuredOutput":
            refusal = "Not run, because a message from the ticket's author is about to arrive."
        else:
            refusal = why_refused(call["tool_name"], call["tool_input"], workplace, limits())
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny" if refusal else "allow",
                "permissionDecisionReason": refusal or "",
            }
        }

    async def mask(call: HookInput, _id: str | None, _context: HookContext) -> HookJSONOutput:
        assert call["hook_event_name"] == "PostToolUse"
        masked = workplace.redact.within(call["tool_response"])
        return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": masked}}

    return replace(
        options,
        tools=[*READERS, *WRITERS] if workplace.setup else [],
        mcp_servers={
            "felix": create_sdk_mcp_server("felix", tools=[shell, setup] if workplace.setup else [shell])
        },
        # Nothing is allowed but through the hook, and a hook that fails refuses.
        permission_mode="dontAsk",
        hooks={
            "PreToolUse": [HookMatcher(hooks=[guard], on_failure="block")],
            "PostToolUse": [HookMatcher("Grep", [mask])],
        },
        output_format={
            "type": "json_schema",
            "schema": workplace.report_type.model_json_schema(schema_generator=LeanSchema),
        },
    )


async def _result(
    run: Callable[[], Completed], workplace: Workplace, interrupted: anyio.Event
) -> dict[str, Any]:
    try:
        completed = await to_thread.run_sync(run)
    except Interrupted:
        # An answer that came before the interrupt would start another paid request.
        await interrupted.wait()
        return {"content": [{"type": "text", "text": "The run was stopped."}], "is_error": True}
    return {"content": [{"type": "text", "text": as_result(completed, workplace.redact)}]}
