"""Why a commit's CI failed."""

from collections.abc import Iterator

import requests
from github import Github, GithubException

from felix.domain.review import FailedCheck
from felix.domain.stops import StopSignal
from felix.domain.text import shorten
from felix.github.logs import excerpt_of
from felix.github.session import Json, Pull, pages, session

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
          checkSuite { app { slug } }
          steps(first: 100) { nodes { name conclusion } }
        }
        ... on StatusContext { name: context state description targetUrl }
      }
    }
  } } } }
}"""


def failed_checks(pull: Pull, commit: str, stop: StopSignal) -> list[FailedCheck]:
    owner, _, name = pull.slug.partition("/")
    variables = {"owner": owner, "name": name, "commit": commit}
    with session(pull.token, f"read the checks of pull request {pull.number}") as client:
        nodes = pages(client, CONTEXTS, variables, "repository.object.statusCheckRollup.contexts")
        failed = [node for node in nodes if (node.get("conclusion") or node.get("state")) in FAULTS]
        # The jobs of one matrix mostly fail alike, so the first few logs will do.
        return [
            FailedCheck(
                name=node["name"],
                step=_failed_step(node),
                url=node.get("detailsUrl") or node.get("targetUrl"),
                excerpt=_output(client, pull.slug, node, stop) if place < MOST_LOGS else "",
            )
            for place, node in enumerate(failed)
        ]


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
