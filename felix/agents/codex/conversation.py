"""One Codex process, kept alive from stage to stage. Its tool calls are run on the run's own thread."""

import json
import threading
import time
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from openai_codex import CodexError
from openai_codex.client import CodexClient, CodexConfig
from pydantic import BaseModel, ValidationError

from felix.agents.codex.thread import Thread
from felix.agents.codex.tools import Json, answer, carry_out, specifications
from felix.agents.failures import no_report, stop_for_failure
from felix.agents.reporting import StrictSchema
from felix.agents.runtime import BudgetSpent, Turn, Workplace
from felix.domain.events import EventKind
from felix.domain.models import Choice
from felix.domain.spending import Usage
from felix.domain.stops import Blocked, BlockKind, Stop
from felix.sandbox.sandbox import Limits

POLL_SECONDS = 0.05
INTERRUPT_GRACE_SECONDS = 1
INSTRUCTIONS = (
    "Your final message is the report. Work through `shell`, `Read`, `Write` and `Edit`, with paths relative "
    "to the worktree: `apply_patch` cannot reach it. Nobody can answer a message before the stage ends."
)
STATUSES = {
    "unauthorized": 401,
    "rateLimitExceeded": 429,
    "internalServerError": 500,
    "serverOverloaded": 503,
}


@dataclass
class _Call:
    tool: str
    arguments: Any
    result: Future[Json] = field(default_factory=Future)


@dataclass
class _Heard:
    """What the turn under way has come to."""

    id: str
    usage: Usage = field(default_factory=Usage)
    last_words: str = ""
    report: BaseModel | None = None
    stop: Stop | None = None
    is_over: bool = False
    at: float = field(default_factory=time.monotonic)


class CodexConversation:
    def __init__(
        self, config: CodexConfig, workplace: Workplace, thread: Thread, fork_of: str | None
    ) -> None:
        self._workplace = workplace
        self._inbox: SimpleQueue[_Call | tuple[str, Json] | Stop] = SimpleQueue()
        self._calls: list[_Call] = []
        self._is_listening = False
        self._spent = Usage()
        self._client = CodexClient(config, self._on_request)
        terms: Json = {
            "model": workplace.model,
            "baseInstructions": f"{workplace.system_prompt}\n\n{INSTRUCTIONS}",
            "approvalPolicy": "never",
            "sandbox": "read-only",
        }
        try:
            self._client.start()
            self._client.initialize()
            opened: Any
            if known := thread.id:
                opened = self._client.thread_resume(known, terms)
            elif fork_of:
                opened = self._client.thread_fork(fork_of, terms)
            else:
                tools: Json = {"dynamicTools": specifications(workplace), "environments": []}
                opened = self._client.thread_start(terms | tools)
        except (CodexError, OSError) as error:
            self.close()
            raise _died(error) from error
        self._thread_id, self._model = opened.thread.id, str(Choice("codex", opened.model))
        thread.note(self._thread_id, opened.thread.path)

    def close(self) -> None:
        self._stop_listening()
        with suppress(OSError):  # It may have died with a message unread.
            self._client.close()

    def send(self, prompt: str, limits: Limits) -> Turn:
        schema = self._workplace.report_type.model_json_schema(schema_generator=StrictSchema)
        self._is_listening = True
        try:
            # A resumed thread has forgotten that it has no environment, so each turn says it again.
            started = self._client.turn_start(
                self._thread_id, prompt, {"outputSchema": schema, "environments": []}
            )
        except (CodexError, OSError) as error:
            return Turn(None, Usage(), _died(error))
        turn = _Heard(started.turn.id)
        threading.Thread(target=self._pass_on, args=(turn.id,), name="felix-codex", daemon=True).start()
        while not (turn.is_over or turn.stop):
            self._take_next(turn, limits)
            if not turn.is_over:
                turn.stop = turn.stop or self._why_stop(turn)
        self._stop_listening()
        if not turn.is_over:
            self._interrupt(turn)
        stop = turn.stop or (None if turn.report else no_report(turn.last_words))
        return Turn(turn.report, turn.usage, stop)

    def _why_stop(self, turn: _Heard) -> Stop | None:
        if self._workplace.budget.is_spent_by(self._spent):
            return BudgetSpent()
        return self._workplace.why_interrupt(turn.at)

    def _take_next(self, turn: _Heard, limits: Limits | None) -> None:
        try:
            news = self._inbox.get(timeout=POLL_SECONDS)
        except Empty:
            return
        match news:
            case _Call() if limits:
                turn.report = None  # More work would make it untrue.
                try:
                    news.result.set_result(carry_out(news.tool, news.arguments, self._workplace, limits))
                except Stop as stop:
                    turn.stop = stop
            case Stop():
                turn.stop, turn.is_over = turn.stop or news, True
            case (method, payload):
                self._hear(turn, method, payload)
        turn.at = time.monotonic()

    def _hear(self, turn: _Heard, method: str, payload: Json) -> None:
        log = self._workplace.log
        match method, payload:
            case "item/completed", {"item": {"type": "reasoning", "summary": [_, *_] as parts}}:
                log(EventKind.THINKING, "\n\n".join(parts))
            case "item/completed", {"item": {"type": "agentMessage", "text": text} as item} if text.strip():
                turn.last_words, turn.report = text, None
                with suppress(ValidationError):
                    turn.report = self._workplace.report_type.model_validate_json(text)
                if turn.report and item.get("phase") == "commentary":
                    # The schema binds every message, so a remark on the way looks like a report.
                    text, turn.report = json.loads(text)["summary"], None
                if not turn.report:
                    log(EventKind.TEXT, text)
            case "thread/tokenUsage/updated", {"tokenUsage": {"last": tokens}}:
                usage = self._workplace.budget.priced(_usage(self._model, tokens))
                turn.usage, self._spent = turn.usage + usage, self._spent + usage
                self._workplace.meter(turn.usage)
            case "turn/completed", {"turn": ended}:
                turn.is_over = True
                turn.stop = turn.stop or (_failure(ended["error"]) if ended.get("error") else None)

    def _interrupt(self, turn: _Heard) -> None:
        """An interrupted turn may still say what it used."""

        def ask() -> None:
            with suppress(CodexError, OSError):
                self._client.turn_interrupt(self._thread_id, turn.id)

        threading.Thread(target=ask, name="felix-codex-interrupt", daemon=True).start()
        deadline = time.monotonic() + INTERRUPT_GRACE_SECONDS
        while not turn.is_over and time.monotonic() < deadline:
            self._take_next(turn, None)

    def _pass_on(self, turn_id: str) -> None:
        method = ""
        try:
            while method != "turn/completed":
                news = self._client.next_turn_notification(turn_id)
                method = news.method
                if isinstance(news.payload, BaseModel):
                    self._inbox.put((method, news.payload.model_dump(mode="json", by_alias=True)))
        except (CodexError, OSError, ValueError) as error:
            self._inbox.put(_died(error))
        finally:
            self._client.unregister_turn_notifications(turn_id)

    def _on_request(self, method: str, params: Json | None) -> Json:
        """On the SDK's reader thread. Its own handler would approve whatever is asked."""
        if method != "item/tool/call" or not params:
            return {"decision": "decline"}
        self._calls = [call := _Call(params["tool"], params["arguments"])]
        if self._is_listening:
            self._inbox.put(call)
            with suppress(CancelledError):
                return call.result.result()
        return answer("The run was stopped.", success=False)

    def _stop_listening(self) -> None:
        self._is_listening = False
        for call in self._calls:
            call.result.cancel()


def _usage(model: str, tokens: Json) -> Usage:
    read, written = tokens["cachedInputTokens"], tokens.get("cacheWriteInputTokens") or 0
    return Usage(None, model, tokens["inputTokens"] - read - written, tokens["outputTokens"], read, written)


def _failure(error: Json) -> Stop:
    match kind := error.get("codexErrorInfo"):
        case dict():
            status = next(iter(kind.values())).get("httpStatusCode")
            return stop_for_failure("OpenAI", status, error["message"] if status else "connection failed")
        case _:
            return stop_for_failure("OpenAI", STATUSES.get(str(kind)), error["message"])


def _died(cause: object) -> Blocked:
    return Blocked(BlockKind.INTERNAL, f"Codex stopped: {cause}")
