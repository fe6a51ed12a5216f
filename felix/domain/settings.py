import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from felix.domain.models import ModelName, PricedModel, StageModels
from felix.domain.spending import Price


def _origin(text: str) -> str:
    origin = text.strip().rstrip("/").lower()
    if not re.fullmatch(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?", origin):
        raise ValueError("Give the board's address with no path, such as https://felix.example.com.")
    return origin


Positive = Annotated[float, Field(gt=0, le=1_000_000)]
Tokens = Annotated[int, Field(ge=1, le=10**10)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: ModelName | None = None
    stage_models: StageModels = {}
    stronger_model: ModelName | None = None  # For the cycles after one that failed.
    use_cli_login: bool = False
    ticket_cap_usd: Positive = 10
    ticket_cap_tokens: Tokens = 2_000_000  # Of those whose price is unknown.
    prices: dict[PricedModel, Price] = {}
    least_context_tokens: Tokens = 65_536
    day_cap_usd: Positive = 50
    day_cap_tokens: Tokens = 10_000_000
    command_seconds: Positive = 900
    silence_seconds: Positive = 600
    watch_seconds: Positive = 15
    allow_unsandboxed: bool = False
    url: Annotated[str, AfterValidator(_origin)] | None = None  # Where people reach the board.
    demo: bool = False
