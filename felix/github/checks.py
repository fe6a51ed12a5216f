"""Why a commit's CI failed."""

from collections.abc import Iterator
from dataclasses import dataclass

import requests
from github import Github, GithubException

from felix.domain.errors import FelixError
from felix.domain.excerpts import excerpt_of
from felix.domain.review import FailedCheck
from felix.domain.stops import StopSignal
from felix.domain.text import shorten
from felix.github.session import Json, Pull, pages, repository_variables, session, whole_query

MOST_LOGS = 5
LONGEST_SUMMARY = 6000
LOG_TIMEOUT_SECONDS = 30
# A check that was cancelled, or that waits for approval, says nothing about the code.
FAULTS = ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE")
CONTEXTS = """
query($owner: String!, $name: String!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { statusCheckRollup {
    contexts(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        ... on CheckRun {
          name conclusion databaseId detailsUrl title summary text
          checkSuite { app { slug } workflowRun { event } }
          steps(first: 100) { nodes { name conclusion } }
        }
        ... on StatusContext { name: context state description targetUrl }
      }
    }
  } } } }
}"""
TIP = """query($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { target { oid } } } }"""
# A workflow that an issue or a comment starts, as Felix's own is, is also listed under the branch's tip.
ABOUT_THE_CODE = (None, "push", "schedule", "workflow_dispatch", "merge_group")


@dataclass(frozen=True)
class BranchChecks:
    commit: str
    failed: list[Json]
    passed: set[str]


def failed_checks(pull: Pull, commit: str, stop: StopSignal) -> list[FailedCheck]:
    with session(pull.token, f"read the checks of pull request {pull.number}") as client:
        failed = [node for node in _checks(client, pull.slug, commit) if _result(node) in FAULTS]
    return explained(pull.token, pull.slug, failed, stop)


def branch_checks(token: str, slug: str, branch: str) -> BranchChecks:
    with session(token, f"read the checks of {branch}") as client:
        found = whole_query(client, TIP, repository_variables(slug) | {"ref": f"refs/heads/{branch}"})
        if not (ref := found["repository"]["ref"]):
            raise FelixError(f"{slug} has no branch {branch}.")
        nodes = [
            node for node in _checks(client, slug, ref["target"]["oid"]) if _event(node) in ABOUT_THE_CODE
        ]
    failed = [node for node in nodes if _result(node) in FAULTS]
    passed = {node["name"] for node in nodes if _result(node) == "SUCCESS"} - {
        node["name"] for node in failed
    }
    return BranchChecks(ref["target"]["oid"], failed, passed)


def explained(token: str, slug: str, failed: list[Json], stop: StopSignal) -> list[FailedCheck]:
    """The jobs of one matrix mostly fail alike, so the first few logs will do."""
    with session(token, "read the logs of failed checks") as client:
        return [
            FailedCheck(
                name=node["name"],
                step=_failed_step(node),
                url=node.get("detailsUrl") or node.get("targetUrl"),
                excerpt=_output(client, slug, node, stop) if place < MOST_LOGS else "",
            )
            for place, node in enumerate(failed)
        ]


def _checks(client: Github, slug: str, commit: str) -> Iterator[Json]:
    variables = repository_variables(slug) | {"commit": commit}
    return pages(client, CONTEXTS, variables, "repository.object.statusCheckRollup.contexts")


def _result(node: Json) -> str | None:
    return node.get("conclusion") or node.get("state")


def _event(node: Json) -> str | None:
    return ((node.get("checkSuite") or {}).get("workflowRun") or {}).get("event")


def _failed_step(node: Json) -> str | None:
    steps = (node.get("steps") or {}).get("nodes", [])
    return next((step["name"] for step in steps if step and step["conclusion"] in FAULTS), None)


def _output(client: Github, slug: str, node: Json, stop: StopSignal) -> str:
    said = "\n\n".join(filter(None, map(node.get, ("title", "summary", "text", "description"))))
    if ((node.get("checkSuite") or {}).get("app") or {}).get("slug") != "github-actions":
        return shorten(said, LONGEST_SUMMARY)
    try:
        return excerpt_of(_log_lines(client, slug, node["databaseId"], stop))
    except GithubException as error:
        if error.status >= 500 or "rate limit" in str(error.data):
            raise
        reason = (
            f"The log could not be read ({error.status}): it has expired, or the token may not read Actions."
        )
        return shorten(f"{said}\n\n{reason}".strip(), LONGEST_SUMMARY)


def _log_lines(client: Github, slug: str, job: int, stop: StopSignal) -> Iterator[str]:
    headers, _ = client.requester.requestBlobAndCheck("GET", f"/repos/{slug}/actions/jobs/{job}/logs")
    # The link is signed, and lies on another host, which must not get the token.
    with requests.get(headers["location"], stream=True, timeout=LOG_TIMEOUT_SECONDS) as response:
        if not response.ok:
            raise GithubException(response.status_code)
        for line in response.iter_lines(chunk_size=1 << 20):
            stop.check()
            yield line.decode("utf-8-sig", errors="replace")
