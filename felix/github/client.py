from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from github import Auth, Github, GithubException, RateLimitExceededException, UnknownObjectException
from github.PullRequest import PullRequest

from felix.domain.errors import FelixError
from felix.github.address import api_url

MAX_TITLE = 256
MAX_BODY = 65_536
PERMISSIONS = "A fine-grained token needs write access to Contents and Pull requests; a classic one, `repo`."


class GitHubUnavailable(FelixError):
    """Trying again later may work."""


@dataclass(frozen=True)
class Draft:
    branch: str
    base: str
    title: str
    body: str
    is_draft: bool
    fork: str | None


@contextmanager
def _session(token: str, doing: str) -> Iterator[Github]:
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


def _explained(error: GithubException, doing: str) -> FelixError:
    data = error.data if isinstance(error.data, dict) else {}
    details = [
        each.get("message") or f"{each.get('field')} is {each.get('code')}"
        if isinstance(each, dict)
        else each
        for each in data.get("errors", [])
    ]
    said = ": ".join([str(data.get("message", "")), *details]).rstrip(".")
    if error.status >= 500 or error.status == 429 or isinstance(error, RateLimitExceededException):
        return GitHubUnavailable(f"GitHub answered {error.status} when asked to {doing}.")
    if error.status == 401:
        return FelixError("GitHub rejected the token: it is wrong, expired or revoked.")
    if error.status in (403, 404):
        return FelixError(f"The GitHub token may not {doing} ({error.status}: {said}). {PERMISSIONS}")
    return FelixError(f"GitHub refused to {doing} ({error.status}: {said}).")


def check_token(token: str) -> str:
    """The login that the token belongs to."""
    with _session(token, "read its own account") as client:
        login = client.get_user().login
        scopes = client.oauth_scopes
    # Only classic tokens list scopes. A fine-grained one is checked against each repository.
    if scopes is not None and not {"repo", "public_repo"} & set(scopes):
        has = ", ".join(filter(None, scopes)) or "none"
        raise FelixError(
            f"The GitHub token lacks the `repo` scope, which pull requests need. Its scopes: {has}."
        )
    return login


def where_to_push(token: str, slug: str) -> str | None:
    """None if the token can push to the repository itself, or else its owner's fork."""
    with _session(token, f"see {slug}") as client:
        permissions = client.get_repo(slug).permissions
        if permissions is None or permissions.push:
            return None
        fork = client.get_repo(f"{client.get_user().login}/{slug.partition('/')[2]}")
        with suppress(UnknownObjectException):
            if fork.fork and fork.parent.full_name.lower() == slug.lower() and fork.permissions.push:
                return fork.full_name
    raise FelixError(
        f"The GitHub token cannot push to {slug}, or to a fork of it under the same name. {PERMISSIONS}"
    )


def open_pull_request(token: str, slug: str, draft: Draft) -> str:
    """The URL of the branch's pull request. One that is open already is updated, never doubled."""
    title, body = draft.title[:MAX_TITLE], draft.body[:MAX_BODY]
    with _session(token, f"open a pull request on {slug}") as client:
        repository = client.get_repo(slug)
        head = f"{(draft.fork or slug).partition('/')[0]}:{draft.branch}"
        existing: list[PullRequest] = repository.get_pulls(state="open", head=head).get_page(0)
        if existing:
            existing[0].edit(body=body)
            return existing[0].html_url
        return repository.create_pull(
            draft.base, head if draft.fork else draft.branch, title=title, body=body, draft=draft.is_draft
        ).html_url
