"""One CLI process, kept alive from stage to stage and driven from the run's own thread."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal
from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    ClaudeSDKError,
    RateLimitEvent,
    ResultMessage,
    StreamEvent,
    SystemMessage,
    UserMessage,
)
from pydantic import ValidationError

from felix.agents.claude.narration import Narrator
from felix.agents.claude.tools import with_tools
from felix.agents.failures import RETRIES_IN_PLACE, Provider, no_report, stop_for_failure, usage_limit
from felix.agents.runtime import BudgetSpent, Turn, Workplace
from felix.domain.events import EventKind
from felix.domain.spending import Usage
from felix.domain.stops import Blocked, BlockKind, Interrupted, Stop
from felix.sandbox.sandbox import Limits

INTERRUPT_GRACE_SECONDS = 1.5
LONGEST_WAIT_IN_PLACE_SECONDS = 10
TOKEN_COUNTS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}


class ClaudeConversation:
    def __init__(
        self,
        options: ClaudeAgentOptions,
        workplace: Workplace,
        counted_usd: float,
        provider: Provider = "Anthropic",
        billed: Callable[[Usage], Usage] = lambda usage: usage,
    ) -> None:
        self._provider, self._billed = provider, billed
        self._workplace = workplace
        self._narrator = Narrator(workplace.log, workplace.worktree)
        self._counted_usd = counted_usd
        self._limits = Limits(read_only=True)
        self._model: str | None = None
        self._metered = self._request = Usage()
        self._early_stop: Stop | None = None
        self._heard_at = time.monotonic()
        self._stderr: deque[str] = deque(maxlen=10)
        self._interrupted = anyio.Event()
        options = with_tools(options, workplace, lambda: self._limits, self._interrupted)
        options.stderr = self._stderr.append
        self._client, self._closing = ClaudeSDKClient(options), anyio.Event()
        self._connected: Future[None] = Future()
        self._open = ExitStack()
        self._portal = self._open.enter_context(start_blocking_portal())
        self._portal.start_task_soon(self._stay_connected)
        self._open.callback(self._portal.call, self._closing.set)

    async def _stay_connected(self) -> None:
        """The CLI takes a while to start, and only the first message waits for that."""
        try:
            await self._client.connect()
        except Exception as error:
            self._connected.set_exception(error)
            return
        self._connected.set_result(None)
        await self._closing.wait()
        await self._client.disconnect()

    def close(self) -> None:
        self._open.close()

    def send(self, prompt: str, limits: Limits) -> Turn:
        try:
            self._connected.result()
        except ClaudeSDKError as error:
            raise self._died(error) from error
        self._limits, self._early_stop, self._heard_at = limits, None, time.monotonic()
        self._narrator.begin_turn()
        self._metered = Usage()
        result = self._portal.call(self._converse, prompt)
        usage = self._billed(self._usage(result)) if isinstance(result, ResultMessage) else self._metered
        stop = self._early_stop or _failure(self._provider, result)
        # A report that arrived with a stop, or with the last cent, is paid for all the same.
        with suppress(ValidationError):
            return Turn(self._workplace.report_type.model_validate(self._narrator.report), usage, stop)
        return Turn(None, usage, stop)

    async def _converse(self, prompt: str) -> ResultMessage | Stop:
        result: ResultMessage | Stop = Interrupted()
        async with anyio.create_task_group() as group:
            group.start_soon(self._interrupt_when_stopped, group.cancel_scope)
            try:
                await self._client.query(prompt)
                result = await self._listen()
            except ClaudeSDKError as error:
                result = self._died(error)
            group.cancel_scope.cancel()
        return result

    async def _listen(self) -> ResultMessage | Stop:
        async for message in self._client.receive_response():
            self._heard_at = time.monotonic()
            match message:
                case RateLimitEvent(rate_limit_info=limit) if limit.status == "rejected" and limit.resets_at:
                    self._early_stop = self._early_stop or usage_limit(limit.resets_at)
                case AssistantMessage(error=None):
                    self._model = message.model
                    self._narrator.assistant(message)
                case StreamEvent(event=event):
                    self._meter(event)
                case UserMessage() if not self._early_stop:
                    self._narrator.results(message)
                case SystemMessage(subtype="api_retry", data=retry):
                    self._early_stop = self._early_stop or _stop_for_retry(self._provider, retry)
                    if not self._early_stop:
                        failure = retry.get("error_status") or "no connection"
                        self._workplace.log(
                            EventKind.NOTE, f"The model's request failed ({failure}). Retrying."
                        )
                case ResultMessage():
                    self._narrator.report = message.structured_output or self._narrator.report
                    return message
        return self._died("its output ended")

    async def _interrupt_when_stopped(self, turn: anyio.CancelScope) -> None:
        """An interrupted turn still ends with a result, which says what it cost."""
        while not self._early_stop:
            if self._narrator.awaits_command and not self._workplace.stop.is_set():
                self._heard_at = time.monotonic()
            else:
                self._early_stop = self._workplace.why_interrupt(self._heard_at)
            if not self._early_stop:
                await anyio.sleep(0.05)
        turn.deadline = anyio.current_time() + INTERRUPT_GRACE_SECONDS
        try:
            await self._client.interrupt()
        except ClaudeSDKError:
            turn.cancel()
        finally:
            self._interrupted.set()

    def _usage(self, result: ResultMessage) -> Usage:
        # The CLI reports a running total, and a crash may report zero.
        total = max(result.total_cost_usd or 0, self._counted_usd)
        cost, self._counted_usd = total - self._counted_usd, total
        return Usage(round(cost, 6), self._model, **_tokens(result.usage or {}))

    def _meter(self, event: dict[str, Any]) -> None:
        """The CLI gives a cost only when a turn ends, so until then the tokens have no price."""
        match event:
            case {"type": "message_start", "message": {"model": model, "usage": usage}}:
                self._request = Usage(None, model, **_tokens(usage))
            case {"type": "message_delta", "usage": usage, "delta": {"stop_reason": str()}}:
                self._metered += self._billed(replace(self._request, **_tokens(usage)))
                if self._narrator.report is None:  # Or else the turn is ending.
                    self._workplace.meter(self._metered)

    def _died(self, cause: object) -> Blocked:
        return Blocked(BlockKind.INTERNAL, "\n".join([f"The Claude CLI stopped: {cause}", *self._stderr]))


def _tokens(usage: dict[str, Any]) -> dict[str, Any]:
    return {ours: usage[theirs] for ours, theirs in TOKEN_COUNTS.items() if usage.get(theirs)}


def _failure(provider: Provider, result: ResultMessage | Stop) -> Stop | None:
    if isinstance(result, Stop):
        return result
    if result.structured_output is not None and not result.is_error:
        return None
    if result.subtype == "error_max_budget_usd":
        return BudgetSpent()
    said = result.result or " ".join(result.errors or []) or result.subtype
    if result.is_error and result.subtype == "success":
        return stop_for_failure(provider, result.api_error_status, said)
    return no_report(said)


def _stop_for_retry(provider: Provider, retry: dict[str, Any]) -> Stop | None:
    """The CLI is about to retry. That is pointless for a wrong key, and a long wait would hold a slot."""
    status, seconds = retry.get("error_status"), retry.get("retry_delay_ms", 0) / 1000
    if status == 401 or seconds > LONGEST_WAIT_IN_PLACE_SECONDS:
        return stop_for_failure(provider, status, "connection failed", seconds)
    if retry.get("attempt", 1) > RETRIES_IN_PLACE:
        return stop_for_failure(provider, status, "connection failed")
    return None
