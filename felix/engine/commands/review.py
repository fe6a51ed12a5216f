"""Reviewing published work: its diff, its comments, its revisions, and its merge."""

import secrets
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import Field

from felix.domain.errors import FelixError
from felix.domain.review import Comment, MergeMethod, Origin
from felix.domain.tickets import CommentText, Description, Reply, Ticket, TicketId, Title
from felix.engine.acting import caller
from felix.engine.engine import Engine
from felix.engine.review.comments import changing_comments, sync_comments
from felix.engine.steering import at_rest

Count = Annotated[int, Field(ge=0, lt=2**31)]
FilePath = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


def revise_ticket(engine: Engine, id: TicketId, request: Reply | None = None) -> Ticket:
    """Continue the agent's conversation with a request, or without one, address the unresolved comments."""
    from felix.engine.review.revisions import revise_for_comments, start_revision
    from felix.pipeline.revisions import Cause

    if request == "":
        raise FelixError("The request is empty. Say what should change.")
    if request:
        return start_revision(engine, id, Cause.REQUEST, engine.redact(request))
    return revise_for_comments(engine, id)


def drop_revision(engine: Engine, id: TicketId) -> Ticket:
    """Back to Dev Complete as it was last pushed. The revision's work is kept under a ref."""
    from felix.engine.review import revisions

    return revisions.drop_revision(engine, id)


def check_pulls(engine: Engine) -> list[Ticket]:
    """Look at all published work now, as a board does by itself. Returns the tickets that it looked at."""
    from felix.engine.review.looking import look

    watched = engine.store.tickets.under_review()
    look(engine)
    engine.watcher.look_at_branches()
    return [engine.store.tickets.get(ticket.id) for ticket in watched]


def pull_proposal(engine: Engine, id: TicketId) -> dict[str, Any]:
    """What `open_pull` would open, and the branches that it could be based on."""
    from felix.engine.cloning import remote_branch_names
    from felix.engine.steering import progress_of
    from felix.pipeline.pull_request import proposal_of

    ticket = engine.store.tickets.get(id)
    project = engine.store.projects.get(ticket.project)
    proposal = proposal_of(progress_of(engine, ticket), ticket, project)
    base = [ticket.review.base] if ticket.review else []
    return proposal.model_dump() | {"branches": sorted({*base, *remote_branch_names(engine, project)})}


def open_pull(
    engine: Engine,
    id: TicketId,
    title: Title | None = None,
    description: Description | None = None,
    base: str | None = None,
    draft: bool | None = None,
) -> Ticket:
    from felix.engine.review import opening
    from felix.github.pulls import MAX_DESCRIPTION, MAX_TITLE

    for what, text, limit in (("title", title, MAX_TITLE), ("description", description, MAX_DESCRIPTION)):
        if len(text or "") > limit:
            raise FelixError(f"The {what} has {len(text or ''):,} characters, and the limit is {limit:,}.")
    given = engine.redact.within({"title": title, "description": description, "draft": draft})
    return opening.open_pull(
        engine, id, {key: value for key, value in given.items() if value is not None}, base or None
    )


def merge_ticket(
    engine: Engine,
    id: TicketId,
    method: MergeMethod | None = None,
    anyway: bool = False,
    head: ObjectId | None = None,
) -> Ticket:
    """Refuses if there is a doubt, unless `anyway`. `head` is the commit that the caller has seen."""
    from felix.engine.review.looking import look
    from felix.engine.review.merging import merge, note_merged

    if engine.store.tickets.get(id).review is None:
        raise FelixError(f"Ticket {id} has published nothing yet, so there is nothing to merge.")
    look(engine, only=id)
    with at_rest(engine, id):
        ticket = engine.store.tickets.get(id)
        if (review := ticket.review) is None or ticket.is_merged:
            return ticket
        if refusal := review.why_unmergeable:
            raise FelixError(refusal)
        if head not in (None, review.head):
            raise FelixError("Its branch has moved since you looked. Nothing was merged.")
        if (doubts := ticket.doubts) and not anyway:
            raise FelixError(f"Not merged, because {'; '.join(doubts)}. You can merge it anyway.")
        merge(engine, ticket, review, method)
    return note_merged(engine, id, caller().name)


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


def show_diff(
    engine: Engine, id: TicketId, revision: Count | None = None, patch: bool = False
) -> dict[str, Any]:
    """The files of the whole change, or of one revision. Revision 0 is the first that was published."""
    from felix.engine.review.diff_view import compare
    from felix.git.diffs import changed_files

    diff = compare(engine, engine.store.tickets.get(id), revision)
    files = [asdict(file) for file in changed_files(diff.clone, diff.old, diff.new)]
    for file in files:
        file |= {name: file[name].encode(errors="replace").decode() for name in ("path", "old_path")}
    text = {"patch": engine.redact(diff.clone.diff(diff.old, diff.new))} if patch else {}
    return {"old": diff.old, "new": diff.new, "files": files, **text}


def show_file_diff(
    engine: Engine,
    id: TicketId,
    old: ObjectId,
    new: ObjectId,
    path: FilePath,
    old_path: FilePath,
    start: Count = 0,
) -> dict[str, Any]:
    """A page of highlighted lines, between the two trees that `show_diff` named."""
    from felix.engine.cloning import clone_of
    from felix.engine.review.diff_view import Comparison, page_of_file

    clone = clone_of(engine, engine.store.projects.get(engine.store.tickets.get(id).project))
    return page_of_file(engine, Comparison(clone, old, new), path, old_path, start)
