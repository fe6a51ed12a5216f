"""A ticket's change, by file and by line."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from felix.domain.tickets import TicketId
from felix.engine.engine import Engine

Count = Annotated[int, Field(ge=0, lt=2**31)]
FilePath = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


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
