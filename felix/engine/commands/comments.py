"""Comments on published work, from GitHub and from the board."""

import secrets
from typing import Any, Literal

from felix.domain.errors import FelixError
from felix.domain.review import Comment, Origin
from felix.domain.tickets import CommentText, TicketId
from felix.engine.commands.diffs import Count, FilePath
from felix.engine.engine import Engine
from felix.engine.review.comments import changing_comments, sync_comments


def list_comments(engine: Engine, id: TicketId, fetch: bool = False) -> list[dict[str, Any]]:
    """Oldest first. `fetch` asks GitHub first."""
    if fetch:
        sync_comments(engine, id)
    comments = engine.store.comments.of(engine.store.tickets.get(id).run_id or 0)
    return [comment.model_dump() | {"state": comment.state} for comment in comments]


def add_comment(
    engine: Engine,
    id: TicketId,
    body: CommentText,
    path: FilePath | None = None,
    line: Count | None = None,
    side: Literal["old", "new"] = "new",
    revision: Count | None = None,
    thread: str | None = None,
) -> Comment:
    """On a line of the diff of `revision`, on a file, in a `thread` of the board, or on the whole change."""
    from felix.engine.review.diff_view import compare, hunk_ending_at
    from felix.git.diffs import changed_files

    comment_id = f"board-{secrets.token_hex(4)}"
    comment = Comment(
        id=comment_id,
        thread=comment_id,
        origin=Origin.BOARD,
        author=engine.signature(),
        body=engine.redact(body),
        can_write=True,
    )
    if line is not None and not path:
        raise FelixError("A comment on a line needs the file's path too.")
    if path and not thread:
        diff = compare(engine, engine.store.tickets.get(id), revision)
        files = {file.path: file for file in changed_files(diff.clone, diff.old, diff.new)}
        if (file := files.get(path.removeprefix("./"))) is None:
            raise FelixError(f"The change does not touch {path}.")
        comment.path, comment.line, comment.side = file.path, line, side
        if line is not None:
            comment.hunk = engine.redact(hunk_ending_at(diff, file.path, file.old_path, side, line))
    with engine.board.editing(id) as ticket, changing_comments(engine, ticket) as comments:
        if ticket.is_merged:
            raise FelixError(f"Ticket {id} is merged, so no revision would take this comment.")
        if thread:
            if thread not in comments or comments[thread].origin is not Origin.BOARD:
                raise FelixError(f"The board has no thread {thread!r}. Answer GitHub's comments on GitHub.")
            place = comments[thread].model_dump(include={"thread", "path", "line", "side", "hunk"})
            comment = comment.model_copy(update=place)
        comments[comment.id] = comment
    return comment


def decide_comment(
    engine: Engine,
    id: TicketId,
    comment: str,
    decision: Literal["accepted", "dismissed"] | None,
    body: str | None = None,
) -> Comment:
    """Accept a stranger's comment, dismiss anyone's, or undo that. `body` is what the caller has read."""
    with engine.board.editing(id) as ticket, changing_comments(engine, ticket) as comments:
        if (found := comments.get(comment)) is None or found.by_felix:
            raise FelixError(f"Ticket {id} has no comment {comment!r}.")
        if found.taken_in:
            raise FelixError(f"Revision {found.taken_in} has taken this comment already.")
        if body not in (None, found.body):
            raise FelixError("The comment was edited since you read it. Read it again.")
        found.decision = decision
    return found
