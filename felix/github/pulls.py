"""Open, update and merge pull requests."""

from collections.abc import Callable
from dataclasses import dataclass

from github.GithubObject import NotSet
from github.PullRequest import PullRequest

from felix.domain.review import MergeMethod
from felix.github.session import Pull, session, whole_query

MAX_TITLE = 256
MAX_BODY = 65_536
MAX_DESCRIPTION = 20_000  # Leaves room for the evidence.
MARK_READY = """
mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }
"""


@dataclass(frozen=True)
class Draft:
    branch: str
    base: str
    title: str
    body: Callable[[str], str]  # From the body that it has now, which a person may have edited.
    is_draft: bool
    fork: str | None
    retarget: bool  # Move one that is open already to `base`.


def open_pull_request(token: str, slug: str, draft: Draft) -> str:
    """The URL of the branch's pull request. One that is open already is updated, never doubled."""
    with session(token, f"open a pull request on {slug}") as client:
        repository = client.get_repo(slug)
        head = f"{(draft.fork or slug).partition('/')[0]}:{draft.branch}"
        existing: list[PullRequest] = repository.get_pulls(state="open", head=head).get_page(0)
        if existing:
            body = draft.body(existing[0].body or "")[:MAX_BODY]
            is_moved = draft.retarget and existing[0].base.ref != draft.base
            existing[0].edit(body=body, base=draft.base if is_moved else NotSet)
            return existing[0].html_url
        return repository.create_pull(
            draft.base,
            head if draft.fork else draft.branch,
            title=draft.title[:MAX_TITLE],
            body=draft.body("")[:MAX_BODY],
            draft=draft.is_draft,
        ).html_url


def merge_pull_request(pull: Pull, head: str, method: MergeMethod, *, draft_id: str | None) -> None:
    """GitHub refuses if the branch has moved past `head`. A draft is first marked as ready."""
    with session(pull.token, f"merge pull request {pull.number}") as client:
        if draft_id:
            whole_query(client, MARK_READY, {"id": draft_id})
        client.get_repo(pull.slug).get_pull(pull.number).merge(merge_method=method, sha=head)
