"""What agents use, and what that costs. A cost that nobody has stated is unknown, and never zero."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

PerMillion = Annotated[float, Field(ge=0, le=100_000)]


class Price(BaseModel):
    """Dollars for a million tokens, as the user gives them."""

    model_config = ConfigDict(extra="forbid")

    input: PerMillion
    output: PerMillion
    cached: PerMillion | None = None  # With None, as much as other input.


@dataclass(frozen=True)
class Usage:
    cost_usd: float | None = 0
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def tokens(self) -> int:
        """Without those read from a cache, which are counted again in every request."""
        return self.input_tokens + self.output_tokens + self.cache_write_tokens

    @property
    def unpriced_tokens(self) -> int:
        return self.tokens if self.cost_usd is None else 0

    def __str__(self) -> str:
        return "Cost unknown" if self.cost_usd is None else f"${self.cost_usd:.4f}"

    def __add__(self, later: Usage) -> Usage:
        return Usage(
            None if self.cost_usd is None or later.cost_usd is None else self.cost_usd + later.cost_usd,
            later.model or self.model,
            self.input_tokens + later.input_tokens,
            self.output_tokens + later.output_tokens,
            self.cache_read_tokens + later.cache_read_tokens,
            self.cache_write_tokens + later.cache_write_tokens,
        )


@dataclass(frozen=True)
class Budget:
    usd: float
    unpriced_tokens: int
    prices: Mapping[str, Price] = field(default_factory=dict)

    def priced(self, usage: Usage) -> Usage:
        if not (price := self.prices.get(usage.model or "")):
            return usage
        millionths = (
            (usage.input_tokens + usage.cache_write_tokens) * price.input
            + usage.cache_read_tokens * (price.input if price.cached is None else price.cached)
            + usage.output_tokens * price.output
        )
        return replace(usage, cost_usd=millionths / 1e6)

    def is_spent_by(self, usage: Usage) -> bool:
        return (usage.cost_usd or 0) >= self.usd or usage.unpriced_tokens >= self.unpriced_tokens
