"""Decide what a failed model request means for the run."""

import re
import time
from datetime import datetime
from typing import Any

from felix.domain.stops import Blocked, BlockKind, Paused, Stop

RETRIES_IN_PLACE = 2
LONGEST_WAIT_IN_PLACE_SECONDS = 10


def stop_for_failure(status: int | None, said: str, retry_after: float | None = None) -> Stop:
    said = said.removeprefix("API Error: ").strip()
    lowered = said.lower()
    if status == 401 or "not logged in" in lowered:
        return Blocked(
            BlockKind.MODEL, "Anthropic rejected the API key or the sign-in: it is wrong, expired or revoked."
        )
    if "credit balance" in lowered or status == 402:
        return Blocked(BlockKind.MODEL, f"The Anthropic account has no credit left: {said}")
    if until := re.search(r"regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC", said):
        return usage_limit(datetime.fromisoformat(f"{until[1]}T{until[2]}Z").timestamp())
    if "usage limit" in lowered or "spend limit" in lowered:
        return Blocked(BlockKind.MODEL, f"The Anthropic account has reached its usage limit: {said}")
    if status == 429:
        return Paused("Anthropic's rate limit was reached.", retry_after)
    if status and status >= 500:
        return Paused(f"Anthropic is overloaded or down (HTTP {status}).", retry_after)
    if status is None and any(word in lowered for word in ("connect", "timed out", "socket", "network")):
        return Paused("Anthropic could not be reached.", retry_after)
    return Blocked(BlockKind.MODEL, f"The model's request failed: {said}")


def usage_limit(ends_at: float) -> Paused:
    return Paused("The Anthropic account has reached its usage limit.", max(ends_at - time.time(), 1))


def stop_for_retry(retry: dict[str, Any]) -> Stop | None:
    """The CLI is about to retry. That is pointless for a wrong key, and a long wait would hold a slot."""
    status, seconds = retry.get("error_status"), retry.get("retry_delay_ms", 0) / 1000
    if status == 401 or seconds > LONGEST_WAIT_IN_PLACE_SECONDS:
        return stop_for_failure(status, "connection failed", seconds)
    if retry.get("attempt", 1) > RETRIES_IN_PLACE:
        return stop_for_failure(status, "connection failed")
    return None
