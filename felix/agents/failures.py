"""Decide what a failed model request, or a turn that ends badly, means for the run."""

import re
import time
from datetime import datetime
from typing import Literal

from felix.domain.stops import Blocked, BlockKind, Paused, Stop
from felix.domain.text import shorten

Provider = Literal["Anthropic", "OpenAI", "Ollama"]
RETRIES_IN_PLACE = 2
NO_CREDIT = ("credit balance", "insufficient_quota", "exceeded your current quota", "quota exceeded")
NO_CONNECTION = ("connect", "timed out", "socket", "network")


def stop_for_failure(
    provider: Provider, status: int | None, said: str, retry_after: float | None = None
) -> Stop:
    said = shorten(said.removeprefix("API Error: ").strip(), 2000)
    lowered = said.lower()
    if status == 401 or "not logged in" in lowered:
        what = "the API key or the sign-in" if provider == "Anthropic" else "the API key"
        return Blocked(BlockKind.MODEL, f"{provider} rejected {what}: it is wrong, expired or revoked.")
    if status == 402 or any(words in lowered for words in NO_CREDIT):
        return Blocked(BlockKind.MODEL, f"The {provider} account has no credit left: {said}")
    if until := re.search(r"regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC", said):
        return usage_limit(datetime.fromisoformat(f"{until[1]}T{until[2]}Z").timestamp())
    if "usage limit" in lowered or "spend limit" in lowered:
        return Blocked(BlockKind.MODEL, f"The {provider} account has reached its usage limit: {said}")
    if status == 429:
        return _pause(provider, f"{provider}'s rate limit was reached.", retry_after)
    if status and status >= 500:
        return _pause(provider, f"{provider} is overloaded or down (HTTP {status}).", retry_after, said)
    if status is None and any(word in lowered for word in NO_CONNECTION):
        return _pause(provider, f"{provider} could not be reached.", retry_after)
    return Blocked(BlockKind.MODEL, f"The model's request failed: {said}")


def usage_limit(ends_at: float) -> Paused:
    return Paused("The Anthropic account has reached its usage limit.", max(ends_at - time.time(), 1))


def silence(seconds: float) -> Paused:
    return Paused(f"The agent was silent for {seconds:g} s.", whole_queue=False, patience=3)


def no_report(last_words: str) -> Blocked:
    said = shorten(last_words.strip(), 2000) or "none"
    return Blocked(BlockKind.QUESTION, f"The agent ended its turn without a report. Its last words: {said}")


def _pause(provider: Provider, reason: str, seconds: float | None, said: str = "") -> Paused:
    """A server of the user's own does not mend by itself, and what it says is the remedy."""
    if provider == "Ollama":
        return Paused(f"{reason} {said}".strip(), seconds, whole_queue=False, patience=3)
    return Paused(reason, seconds, whole_queue=provider == "Anthropic")
