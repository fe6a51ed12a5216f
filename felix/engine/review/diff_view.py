"""A ticket's change, by revision and by file, highlighted for the board."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token

from felix.domain.errors import FelixError
from felix.domain.tickets import Ticket
from felix.engine.cloning import clone_of
from felix.engine.steering import progress_of
from felix.git.clone import Clone
from felix.git.diffs import Line, lines_of

if TYPE_CHECKING:
    from felix.engine.engine import Engine

PAGE_LINES = 1000
LONGEST_LINE = 2000
LARGEST_HIGHLIGHTED = 100_000
HUNK_LINES = 6
STYLES = {
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Tag: "keyword",
    Token.Generic.Heading: "keyword",
    Token.Literal.String: "string",
    Token.Literal.Number: "number",
    Token.Name.Builtin: "number",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
    Token.Name.Decorator: "name",
}
Spans = list[tuple[str, str]]  # Style and text.


@dataclass(frozen=True)
class Comparison:
    clone: Clone
    old: str
    new: str


def compare(engine: Engine, ticket: Ticket, revision: int | None) -> Comparison:
    """One revision's own changes, or with None the whole change: as pushed, or else as last saved."""
    clone, progress = clone_of(engine, engine.store.projects.get(ticket.project)), progress_of(engine, ticket)
    published = progress.published
    if progress.work is None:
        raise FelixError(f"Ticket {ticket.id} has not changed anything yet.")
    if revision is None and not (published and ticket.review):
        return Comparison(clone, progress.work.base, progress.work.tree)
    if revision is None and ticket.review:
        return _whole(clone, ticket.review.head, ticket.review.base, published[-1].commit, published[-1].base)
    if progress.revision and revision == progress.revision.number != published[-1].number:
        before, base, new = published[-1], progress.work.base, progress.work.tree
    elif places := [place for place, each in enumerate(published) if each.number == revision]:
        base, new = published[places[0]].base, published[places[0]].commit
        if places[0] == 0:
            return Comparison(clone, base, new)
        before = published[places[0] - 1]
    else:
        raise FelixError(f"Ticket {ticket.id} has no revision {revision}.")
    # What came in from the base is no part of the revision.
    return Comparison(clone, clone.merge(before.commit, base).tree, new)


def _whole(clone: Clone, head: str, branch: str, commit: str, base: str) -> Comparison:
    """Whatever others have pushed would be merged too, so it is shown."""
    tip = clone.resolve(f"refs/remotes/origin/{branch}") if head != commit else None
    if tip and clone.resolve(f"{head}^{{commit}}") and not clone.contains(tip, head):
        return Comparison(clone, clone.git("merge-base", tip, head), head)
    return Comparison(clone, base, commit)


def page_of_file(engine: Engine, diff: Comparison, path: str, old_path: str, start: int) -> dict[str, Any]:
    lines = lines_of(diff.clone, diff.old, diff.new, path, old_path)
    page = lines[start : start + PAGE_LINES]
    old = _highlighted(diff.clone, diff.old, old_path) if any(line.sign == "-" for line in page) else []
    new = _highlighted(diff.clone, diff.new, path)

    def spans(line: Line) -> Spans:
        source, number = (new, line.new) if line.new else (old, line.old)
        found = source[number - 1] if number and number <= len(source) else []
        text = engine.redact(line.text)
        if len(text) > LONGEST_LINE:
            return [
                ("", text[:LONGEST_LINE]),
                ("comment", f" … {len(text) - LONGEST_LINE:,} more characters"),
            ]
        return found if "".join(part for _, part in found) == text else [("", text)]

    return {"lines": [(each.sign, each.old, each.new, spans(each)) for each in page], "total": len(lines)}


def hunk_ending_at(diff: Comparison, path: str, old_path: str, side: str, number: int) -> str:
    lines = lines_of(diff.clone, diff.old, diff.new, path, old_path)
    for place, line in enumerate(lines):
        if getattr(line, side) == number:
            shown = lines[max(0, place - HUNK_LINES + 1) : place + 1]
            return "\n".join(
                each.text if each.sign == "@" else each.sign + each.text[:LONGEST_LINE] for each in shown
            )
    raise FelixError(f"The diff of {path} has no line {number} on its {side} side.")


def _highlighted(clone: Clone, tree: str, path: str) -> list[Spans]:
    """The whole file is read, because a hunk may begin inside a string or a comment."""
    lexer, text = find_lexer_class_for_filename(path), clone.read(tree, path)
    if lexer is None or len(text) > LARGEST_HIGHLIGHTED:
        return []
    lines: list[Spans] = [[]]
    for token, value in lexer(stripnl=False).get_tokens(text):
        style = next((STYLES[kind] for kind in reversed(token.split()) if kind in STYLES), "")
        for place, part in enumerate(value.split("\n")):
            lines += [[]] if place else []
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1] = style, lines[-1][-1][1] + part
            elif part:
                lines[-1].append((style, part))
    return lines
