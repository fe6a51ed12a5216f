"""The state of many pull requests, from one query."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, Literal

from felix.domain.errors import FelixError
from felix.domain.review import MergeMethod, PullState
from felix.github.session import Json, Pull, partial_query, session

PULLS_PER_QUERY = 50
# GitHub charges a point for every hundred connections. This has five.
STATUS = """
fragment Status on PullRequest {
  id state isDraft updatedAt totalCommentsCount reviewDecision headRefOid baseRefName
  baseRef { target { oid } }
  commits(last: 1) { nodes { commit { oid statusCheckRollup { state } } } }
  latestOpinionatedReviews(first: 50, writersOnly: true) { nodes { state } }
  comments(last: 1) { totalCount }
  reviews(last: 10) { totalCount nodes { state updatedAt } }
  reviewThreads(last: 100) { totalCount nodes { isResolved } }
}"""
CI_STATES: dict[str, Literal["pending", "passed", "failed"]] = {
    "SUCCESS": "passed",
    "FAILURE": "failed",
    "ERROR": "failed",
    "PENDING": "pending",
    "EXPECTED": "pending",
}


@dataclass(frozen=True)
class Status:
    id: str
    state: PullState
    draft: bool
    head: str
    base: str
    base_tip: str | None
    approval: Literal["approved", "changes_requested"] | None
    ci: Literal["pending", "passed", "failed"] | None
    talk: str  # Changes when its comments do. Empty if there are none.
    merge_method: MergeMethod
    problem: str | None


@dataclass(frozen=True)
class Survey:
    found: dict[Pull, Status | str]  # Or why it could not be read.
    points: int


def survey(pulls: Sequence[Pull]) -> Survey:
    found: dict[Pull, Status | str] = {}
    points = 0
    for some in batched(pulls, PULLS_PER_QUERY, strict=False):
        batch = {f"p{n}": pull for n, pull in enumerate(some)}
        variables = {
            f"{alias}{key}": value for alias in batch for key, value in batch[alias].variables.items()
        }
        with session(pulls[0].token, "read its pull requests") as client:
            data, errors = partial_query(client, _query(list(batch)), variables)
        points += (data["rateLimit"] or {"cost": 1})["cost"]
        complaints = {error["path"][0]: error["message"] for error in errors if error.get("path")}
        for alias, pull in batch.items():
            repository, complaint = data[alias], complaints.get(alias)
            is_there = repository and repository["pullRequest"]
            found[pull] = (
                _status(repository, complaint) if is_there else f"GitHub does not show it: {complaint}"
            )
    return Survey(found, points)


def status_of(pull: Pull) -> Status:
    if isinstance(status := survey([pull]).found[pull], str):
        raise FelixError(f"Pull request {pull.number} could not be read. {status}")
    return status


def _query(aliases: list[str]) -> str:
    parameters = ", ".join(f"${a}owner: String!, ${a}name: String!, ${a}number: Int!" for a in aliases)
    fields = "\n".join(
        f"{a}: repository(owner: ${a}owner, name: ${a}name) "
        f"{{ viewerDefaultMergeMethod pullRequest(number: ${a}number) {{ ...Status }} }}"
        for a in aliases
    )
    return f"query({parameters}) {{ rateLimit {{ cost }}\n{fields} }}{STATUS}"


def _status(repository: Json, complaint: str | None) -> Status:
    pull = repository["pullRequest"]
    rollups = [node["commit"]["statusCheckRollup"] for node in pull["commits"]["nodes"] if node]
    talk = [pull[name] for name in ("comments", "reviews", "reviewThreads")]
    has_talk = any(each["totalCount"] for each in talk)
    return Status(
        id=pull["id"],
        state=PullState(pull["state"].lower()),
        draft=pull["isDraft"],
        head=_head(pull),
        base=pull["baseRefName"],
        base_tip=pull["baseRef"] and pull["baseRef"]["target"]["oid"],
        approval=_approval(pull),
        ci=next((CI_STATES.get(rollup["state"]) for rollup in rollups if rollup), None),
        talk=json.dumps([pull["updatedAt"], pull["totalCommentsCount"], talk]) if has_talk else "",
        merge_method=repository["viewerDefaultMergeMethod"].lower(),
        problem=complaint and f"The token cannot read all of it, so CI may not show: {complaint}",
    )


def _head(pull: dict[str, Any]) -> str:
    """After a merge, `headRefOid` may follow the branch beyond what was merged."""
    commits = pull["commits"]["nodes"]
    return str(commits[-1]["commit"]["oid"] if commits and pull["state"] == "MERGED" else pull["headRefOid"])


def _approval(pull: Json) -> Literal["approved", "changes_requested"] | None:
    """`reviewDecision` is null unless the branch requires reviews."""
    opinions = {node["state"] for node in pull["latestOpinionatedReviews"]["nodes"] if node}
    if "CHANGES_REQUESTED" in opinions:
        return "changes_requested"
    return "approved" if "APPROVED" in opinions and pull["reviewDecision"] != "REVIEW_REQUIRED" else None
