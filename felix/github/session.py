"""One use of GitHub's API, with its failures put into words."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from github import Auth, Github, GithubException, RateLimitExceededException

from felix.domain.errors import FelixError
from felix.github.address import api_url

PERMISSIONS = "A fine-grained token needs write access to Contents and Pull requests; a classic one, `repo`."
SHORTEST_LIMIT_SECONDS = 60
Json = dict[str, Any]


class GitHubUnavailable(FelixError):
    """Trying again later may work: after `seconds`, if GitHub said so."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class Pull:
    """A pull request, and the token that reaches it."""

    token: str
    slug: str
    number: int

    @classmethod
    def at(cls, token: str, slug: str, url: str) -> Pull:
        return cls(token, slug, int(url.rpartition("/")[2]))

    @property
    def variables(self) -> Json:
        return repository_variables(self.slug) | {"number": self.number}


def repository_variables(slug: str) -> Json:
    owner, _, name = slug.partition("/")
    return {"owner": owner, "name": name}


@contextmanager
def session(token: str, doing: str) -> Iterator[Github]:
    # One client per use, as PyGithub is not thread-safe. Its retries would repeat a POST.
    client = Github(
        auth=Auth.Token(token),
        base_url=api_url(),
        retry=None,
        lazy=True,
        seconds_between_requests=None,
        seconds_between_writes=None,
    )
    try:
        with client:
            yield client
    except GithubException as error:
        raise _explained(error, doing) from error
    except OSError as error:
        raise GitHubUnavailable(f"GitHub could not be reached at {api_url()} to {doing}.") from error


def partial_query(client: Github, query: str, variables: Json) -> tuple[Json, list[Json]]:
    """The data, and the errors about parts of it. PyGithub's own call would throw the data away."""
    requester = client.requester
    body = {"query": query, "variables": variables}
    headers, answer = requester.requestJsonAndCheck("POST", requester.graphql_url, input=body)
    errors = answer.get("errors", [])
    if any(str(error.get("type")).startswith("RATE_LIMIT") for error in errors):
        raise GithubException(429, {}, headers)
    if not answer.get("data"):
        raise GithubException(400, {"errors": errors}, headers)
    return answer["data"], errors


def whole_query(client: Github, query: str, variables: Json) -> Json:
    data, errors = partial_query(client, query, variables)
    if errors:
        status = {"NOT_FOUND": 404, "FORBIDDEN": 403}.get(errors[0].get("type", ""), 400)
        raise GithubException(status, {"errors": errors[:1]})
    return data


def pages(client: Github, query: str, variables: Json, path: str, after: str | None = None) -> Iterator[Json]:
    """Every node of the connection that lies at a dotted path. The query takes `$after`."""
    while True:
        connection: Any = whole_query(client, query, variables | {"after": after})
        for name in path.split("."):
            connection = connection and connection[name]
        if not connection:
            return
        yield from filter(None, connection["nodes"])
        if not connection["pageInfo"]["hasNextPage"]:
            return
        after = connection["pageInfo"]["endCursor"]


def _explained(error: GithubException, doing: str) -> FelixError:
    data = error.data if isinstance(error.data, dict) else {}
    details = [
        each.get("message") or f"{each.get('field')} is {each.get('code')}"
        if isinstance(each, dict)
        else each
        for each in data.get("errors", [])
    ]
    said = ": ".join(filter(None, [str(data.get("message", "")), *details])).rstrip(".")
    if error.status == 429 or isinstance(error, RateLimitExceededException):
        reason = f"GitHub's rate limit stopped Felix when it tried to {doing}."
        return GitHubUnavailable(reason, _seconds_until_allowed(error.headers or {}))
    if error.status >= 500:
        return GitHubUnavailable(f"GitHub answered {error.status} when asked to {doing}.")
    if error.status == 401:
        return FelixError("GitHub rejected the token: it is wrong, expired or revoked.")
    if error.status in (403, 404):
        return FelixError(f"The GitHub token may not {doing} ({error.status}: {said}). {PERMISSIONS}")
    return FelixError(f"GitHub refused to {doing} ({error.status}: {said}).")


def _seconds_until_allowed(headers: dict[str, str]) -> float:
    if "retry-after" in headers:
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0":
        return max(1, float(headers["x-ratelimit-reset"]) - time.time())
    return SHORTEST_LIMIT_SECONDS
