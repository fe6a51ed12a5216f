from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Positive = Annotated[float, Field(gt=0, le=1_000_000)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str | None = None
    ticket_cap_usd: Positive = 10
    day_cap_usd: Positive = 50
    command_seconds: Positive = 900
    silence_seconds: Positive = 600
    watch_seconds: Positive = 15
    allow_unsandboxed: bool = False
    demo: bool = False
