"""The part of the history that is being asked about."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from felix.domain.errors import FelixError

MOST_DAYS, MOST_WEEKS, MOST_YEARS = 62, 62, 50


@dataclass(frozen=True)
class Scope:
    """Both dates count, as days of this machine's time zone."""

    since: date
    until: date
    project: str | None = None
    model: str | None = None
    kind: str | None = None

    def __post_init__(self) -> None:
        if self.since > self.until:
            raise FelixError(f"The period ends on {self.until}, before it starts on {self.since}.")
        if self.until.year - self.since.year > MOST_YEARS:
            raise FelixError(
                f"The period from {self.since} to {self.until} is longer than {MOST_YEARS} years."
            )

    @property
    def unit(self) -> str:
        days = (self.until - self.since).days
        return "day" if days < MOST_DAYS else "week" if days < 7 * MOST_WEEKS else "month"

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def tables(self) -> str:
        """Named queries for a question to build on.

        `matching` has the runs of any date, `chosen` those that began in the period, and `periods` its steps.
        """
        filters = [f"{name} = ${name}" for name in ("project", "kind", "model") if name in self.parameters]
        tickets = (
            "ticket_id IN (SELECT ticket_id FROM matching)"
            if self.model
            else " AND ".join(["true", *filters])
        )
        return f"""
            span AS (
                SELECT $since::DATE AS first_day, $until::DATE AS last_day,
                       first_day::TIMESTAMPTZ AS opens, (last_day + 1)::TIMESTAMPTZ AS closes),
            periods AS (
                SELECT greatest(step::DATE, first_day)::TEXT AS period,
                       greatest(step::TIMESTAMPTZ, span.opens) AS opens,
                       least((step + INTERVAL 1 {self.unit})::TIMESTAMPTZ, span.closes) AS closes
                FROM span, generate_series(
                    date_trunc('{self.unit}', first_day), last_day::TIMESTAMP, INTERVAL 1 {self.unit}
                ) steps(step)),
            matching AS (FROM runs WHERE {" AND ".join(["true", *filters])}),
            matching_tickets AS (FROM tickets WHERE {tickets}),
            chosen AS (SELECT matching.* FROM matching, span
                       WHERE started_at >= opens AND started_at < closes)"""
