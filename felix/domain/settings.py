from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from felix.domain.models import ModelName, StageModels

Positive = Annotated[float, Field(gt=0, le=1_000_000)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: ModelName | None = None
    stage_models: StageModels = {}
    stronger_model: ModelName | None = None  # For the cycles after one that failed.
    use_cli_login: bool = False
    ticket_cap_usd: Positive = 10
    day_cap_usd: Positive = 50
    command_seconds: Positive = 900
    silence_seconds: Positive = 600
    watch_seconds: Positive = 15
    allow_unsandboxed: bool = False
    demo: bool = False
