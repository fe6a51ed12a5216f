import time
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field


class RunStatus(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    STOPPED = "stopped"
    BLOCKED = "blocked"
    PUBLISHED = "published"
    MERGED = "merged"


class Run(BaseModel):
    """One attempt at a ticket. Resuming continues it; starting over makes another."""

    id: int
    ticket_id: int
    status: RunStatus = RunStatus.STOPPED
    cost_usd: float = 0
    unpriced_tokens: int = 0
    progress: dict[str, Any] = {}
    started_at: float = Field(default_factory=time.time)
    ended_at: float | None = None
