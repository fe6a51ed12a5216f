"""What a run on another machine hands to a board's history. It holds nothing that could be run."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, StrictBool

from felix.domain.columns import Column, Kind
from felix.domain.events import EventKind
from felix.domain.projects import GitHubSlug
from felix.domain.stops import BlockKind
from felix.domain.tickets import Criteria, Description, Proof, Title

Moment = Annotated[float, Field(gt=0, lt=1e11)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Branch = Annotated[str, Field(pattern=r"^[^\s:~^?*\[\\-][^\s:~^?*\[\\]*$")]


class _Figures(BaseModel):
    """What the history casts, so that one bad event would fail every query."""

    cost_usd: Annotated[float, Field(ge=0, lt=1e9, strict=True)] | None = None
    ok: StrictBool | None = None


def _with_sound_figures(data: dict[str, Any]) -> dict[str, Any]:
    _Figures.model_validate(data)
    return data


class PastEvent(BaseModel):
    at: Moment
    stage: str | None
    cycle: Count = 0
    kind: EventKind
    text: str
    data: Annotated[dict[str, Any], AfterValidator(_with_sound_figures)]


class RecordedTicket(BaseModel):
    title: Title
    description: Description
    criteria: Criteria
    kind: Kind
    column: Column
    stage: str | None
    cycle: Count
    blocked_kind: BlockKind | None
    blocked_reason: str | None
    branch: Branch | None
    pr_url: Annotated[str, Field(pattern=r"^https?://\S+/pull/\d{1,9}$")] | None
    proof: Proof | None
    cost_usd: Annotated[float, Field(ge=0, lt=1e9)]
    unpriced_tokens: Annotated[int, Field(ge=0, lt=2**62)]


class Pushed(BaseModel):
    base: Branch
    proven: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


class CiRecord(BaseModel):
    """One job's part of a run. The jobs of one run share its `started_at`."""

    format: Literal["felix-run"]
    version: Literal[1]
    github: GitHubSlug
    issue: Count
    started_at: Moment
    ended_at: Moment
    ticket: RecordedTicket
    pushed: Pushed | None
    handoff: dict[str, str]
    evidence: dict[str, Any] | None
    events: list[PastEvent]
