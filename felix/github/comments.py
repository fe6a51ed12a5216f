"""A pull request's three kinds of comment, and Felix's replies to them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from github import Github, GithubException

from felix.domain.review import Comment, Origin
from felix.github.access import has_write_access
from felix.github.session import GitHubUnavailable, Json, Pull, pages, session

# Felix and the reviewer may share an account, so a reply is known by this last line.
_MARK = re.compile(r"\n<!-- felix:(\w+)/([\w-]+)/(\d+)/([\w,]*) -->\s*\Z")
_PAGE = "pageInfo { hasNextPage endCursor }"
_SAID = (
    "fullDatabaseId body url createdAt isMinimized viewerDidAuthor authorAssociation "
    "author { __typename login }"
)
_INLINE = f"{_PAGE} nodes {{ {_SAID} state diffHunk }}"


def _of_pull(connection: str, fields: str) -> str:
    return f"""query($owner: String!, $name: String!, $number: Int!, $after: String) {{
      repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{
        found: {connection}(first: 100, after: $after) {{ {_PAGE} nodes {{ {fields} }} }} }} }} }}"""


THREADS = _of_pull(
    "reviewThreads",
    f"id isResolved isOutdated path line originalLine diffSide comments(first: 50) {{ {_INLINE} }}",
)
REVIEWS = _of_pull("reviews", f"{_SAID} state authorCanPushToRepository")
CONVERSATION = _of_pull("comments", _SAID)
REST_OF_THREAD = f"""query($id: ID!, $after: String) {{ node(id: $id) {{
  ... on PullRequestReviewThread {{ comments(first: 100, after: $after) {{ {_INLINE} }} }} }} }}"""


@dataclass(frozen=True)
class Mark:
    """Ends each of Felix's replies, unseen."""

    key: str
    thread: str
    revision: int
    digests: tuple[str, ...]

    def __str__(self) -> str:
        return f"<!-- felix:{self.key}/{self.thread}/{self.revision}/{','.join(self.digests)} -->"


@dataclass(frozen=True)
class Talk:
    comments: list[Comment]
    unsubmitted: bool  # The token's owner has a review pending, whose drafts are left out.
    marks: set[Mark]  # Of the replies that Felix has made.


def read_talk(pull: Pull, *, known: Collection[tuple[str, str]] | None = None) -> Talk:
    """Write access is looked up for each comment whose (id, body) is not `known`; with None, for none."""
    with session(pull.token, f"read the comments of pull request {pull.number}") as client:

        def nodes(query: str) -> list[Json]:
            return list(pages(client, query, pull.variables, "repository.pullRequest.found"))

        reviews = nodes(REVIEWS)
        found = [
            *(each for thread in nodes(THREADS) for each in _inline(client, thread)),
            *(_review(node) for node in reviews if node["state"] != "PENDING"),
            *((node, _comment(node, Origin.CONVERSATION, "comment-")) for node in nodes(CONVERSATION)),
        ]
        writers = {_login(node): node["authorCanPushToRepository"] for node in reviews if _is_person(node)}
        for node, comment in found:
            if node["viewerDidAuthor"]:
                comment.can_write = True
            elif _is_person(node) and known is not None and (comment.id, comment.body) not in known:
                if comment.author not in writers:
                    writers[comment.author] = _can_write(client, pull.slug, node)
                comment.can_write = writers[comment.author]
    return Talk(
        comments=[comment for _, comment in found if comment.body],
        unsubmitted=any(node["state"] == "PENDING" for node in reviews),
        marks={mark for node, _ in found if (mark := _mark_of(node))},
    )


def post_reply(pull: Pull, to: Comment, text: str, mark: Mark) -> None:
    """`to` is the thread's first comment.

    Through REST, because GraphQL would hide the reply in the user's pending review, if they have one.
    """
    if to.origin is not Origin.INLINE:
        post_comment(pull, text, mark)
        return
    with session(pull.token, f"reply on pull request {pull.number}") as client:
        request = client.get_repo(pull.slug).get_pull(pull.number)
        try:
            request.create_review_comment_reply(int(to.id), f"{text}\n{mark}")
        except GithubException as error:
            if "one pending review" in str(error.data):
                raise GitHubUnavailable(
                    "GitHub takes no replies while you have an unsubmitted review. Submit or discard it."
                ) from error
            raise


def post_comment(on: Pull, text: str, mark: Mark) -> None:
    """An issue takes one in the same way."""
    with session(on.token, f"comment on #{on.number}") as client:
        client.get_repo(on.slug).get_issue(on.number).create_comment(f"{text}\n{mark}")


def _inline(client: Github, thread: Json) -> Iterator[tuple[Json, Comment]]:
    nodes, page = thread["comments"]["nodes"], thread["comments"]["pageInfo"]
    if page["hasNextPage"]:
        nodes += pages(client, REST_OF_THREAD, {"id": thread["id"]}, "node.comments", page["endCursor"])
    submitted = [node for node in nodes if node and node["state"] != "PENDING"]
    for node in submitted:
        comment = _comment(node, Origin.INLINE)
        comment.thread, comment.hunk = submitted[0]["fullDatabaseId"], submitted[0]["diffHunk"]
        comment.path, comment.line = thread["path"], thread["line"] or thread["originalLine"]
        comment.side = "old" if thread["diffSide"] == "LEFT" else "new"
        comment.outdated = thread["isOutdated"]
        comment.resolved |= thread["isResolved"]
        yield node, comment


def _review(node: Json) -> tuple[Json, Comment]:
    comment = _comment(node, Origin.REVIEW, "review-")
    comment.approves = node["state"] == "APPROVED"
    comment.resolved |= node["state"] == "DISMISSED"
    return node, comment


def _comment(node: Json, origin: Origin, prefix: str = "") -> Comment:
    """Each kind is numbered on its own, hence the prefix."""
    comment_id, mark = f"{prefix}{node['fullDatabaseId']}", _mark_of(node)
    by_felix = mark is not None
    body = node["body"].replace("\r\n", "\n").replace("\0", "")
    return Comment(
        id=comment_id,
        thread=mark.thread if mark else comment_id,
        origin=origin,
        author="Felix" if by_felix else _login(node),
        body=(_MARK.sub("", body) if by_felix else body).strip(),
        at=datetime.fromisoformat(node["createdAt"]).timestamp(),
        url=node["url"],
        resolved=node["isMinimized"],
        by_felix=by_felix,
    )


def _mark_of(node: Json) -> Mark | None:
    found = _MARK.search(node["body"]) if node["viewerDidAuthor"] else None
    return Mark(found[1], found[2], int(found[3]), tuple(found[4].split(","))) if found else None


def _login(node: Json) -> str:
    return str(node["author"]["login"]) if node["author"] else "ghost"


def _is_person(node: Json) -> bool:
    return bool(node["author"]) and node["author"]["__typename"] != "Bot"


def _can_write(client: Github, slug: str, node: Json) -> bool:
    """`authorAssociation` will not do: a member may only read, and a private one shows as a contributor."""
    try:
        return has_write_access(client, slug, _login(node))
    except GithubException as error:
        # Only a token that can push may ask.
        if error.status == 403 and "rate limit" not in str(error.data):
            return bool(node["authorAssociation"] == "OWNER")
        raise
