"""What a GitHub Actions event asks of Felix. Its text is only ever read from the event's file."""

import re
from dataclasses import dataclass
from typing import Any

from felix.domain.errors import FelixError

OWN_BRANCH = re.compile(r"felix/(\d{1,9})-")


class Ignored(Exception):
    """The event is none of Felix's business."""


@dataclass(frozen=True)
class Trigger:
    sender: str
    issue: int
    text: dict[str, Any] | None = None  # As it stood when it was labelled, whoever has edited it since.
    pull: int | None = None


def trigger_of(name: str, event: Any, label: str) -> Trigger:
    match name, event:
        case "issues", {"action": "labeled", "label": {"name": str(given)}, "issue": dict(issue)}:
            if given.casefold() != label.casefold():
                raise Ignored(f"The label is not `{label}`.")
            if issue["state"] != "open":
                raise Ignored("The issue is closed.")
            text = {
                "title": issue["title"],
                "body": issue["body"] or "",
                "url": issue["html_url"],
                "labels": [each["name"] for each in issue["labels"]],
            }
            return Trigger(event["sender"]["login"], issue["number"], text=text)
        case "pull_request_review", {
            "action": "submitted",
            "review": dict(review),
            "pull_request": dict(pull),
        }:
            is_here = (pull["head"]["repo"] or {}).get("full_name") == event["repository"]["full_name"]
            if not (is_here and (branch := OWN_BRANCH.match(pull["head"]["ref"]))):
                raise Ignored("The pull request is not Felix's.")
            if review["state"].lower() == "approved":
                raise Ignored("An approval asks for no revision.")
            return Trigger(event["sender"]["login"], int(branch[1]), pull=pull["number"])
    raise FelixError(
        f"Felix's action cannot run on this `{name}` event. It takes `issues` of type `labeled`, "
        "and `pull_request_review` of type `submitted`."
    )
