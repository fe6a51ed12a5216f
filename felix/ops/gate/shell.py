"""Walk a command's syntax tree. Whatever is not recognised asks."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from felix.domain.text import word_list
from felix.ops.gate.call import UNSEEN, Call
from felix.ops.gate.places import creating, reading
from felix.ops.gate.programs import rate_call, rate_variable
from felix.ops.gate.risk import HARMLESS, Risk, unknown, worst

BASH = Language(tree_sitter_bash.language())
LONGEST_COMMAND = 100_000
MOST_MATCHES = 10_000
MOST_DIRECTORIES = 16
# These only arrange or quote their parts.
STRUCTURE = set(
    word_list(
        "program list pipeline subshell compound_statement negated_command do_group comment "
        "if_statement elif_clause else_clause while_statement command_name herestring_redirect word "
        "number string raw_string string_content concatenation ansi_c_string file_descriptor "
        "command_substitution process_substitution simple_expansion variable_name "
        "special_variable_name heredoc_start heredoc_body heredoc_content heredoc_end test_operator "
        "unary_expression binary_expression variable_assignments brace_expression"
    )
)
# Where this parser and bash are known to read a command differently.
AMBIGUOUS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|[^\S \t\n]|\S\\\n|\n\\|\$\[|\$\"")


def rate(command: str, directories: tuple[Path, ...]) -> Risk:
    if len(command) > LONGEST_COMMAND:
        return unknown("so long a command")
    root = Parser(BASH).parse(command.encode(errors="replace")).root_node
    try:
        risk = _Walk(directories).rate(root)
    except RecursionError, OSError, ValueError:
        return unknown("this command")
    if risk.moves_links and len(risk.writes) > 1:
        risk |= unknown("a change beside a new or moved link")
    return risk | unknown("this shell syntax") if root.has_error or AMBIGUOUS.search(command) else risk


class _Walk:
    def __init__(self, directories: tuple[Path, ...]) -> None:
        # A `cd` may fail, or end with its subshell, so every directory so far remains possible.
        self._directories = directories

    def rate(self, node: Node, more_arguments: tuple[Node, ...] = ()) -> Risk:
        if node.type == "redirected_statement":
            return self._redirected(node)
        inside = worst([self.rate(child) for child in node.named_children])
        match node.type:
            case "ERROR":
                return inside | unknown("this shell syntax")
            case "command":
                return inside | self._command(node, more_arguments)
            case "file_redirect":
                return inside | self._redirect(node)
            case "variable_assignment" | "for_statement":
                return inside | rate_variable(_text(node.named_children[0]))
            case "heredoc_redirect":
                is_literal = re.match(r"<<-?\s*['\"\\]", _text(node))
                hides = not is_literal and re.search(r"`|\$[({]", _text(node))
                return inside | (
                    unknown("this here-document")
                    if hides or node.child_by_field_name("argument")
                    else HARMLESS
                )
            case "expansion" if re.fullmatch(r"\$\{\w+\}", _text(node)):
                return HARMLESS
            case "test_command" if _is_plain_test(node):
                return inside | Risk(needs_host=True)
            case "command_substitution" if (
                node.child_by_field_name("redirect") is None and "\\" in _text(node) and _text(node)[0] == "`"
            ):
                return inside | unknown("backticks with escapes")
            case "compound_statement" if _text(node).startswith("(("):
                return inside | unknown("shell arithmetic")
            case "while_statement" | "do_group" if re.search(r"\bcd\b", _text(node)):
                return inside | unknown("`cd` in a loop")
            case "word" | "string_content" if re.search(r"`|\$\(", re.sub(r"\\.", "", _text(node))):
                return unknown("this substitution")
        return inside if node.type in STRUCTURE else inside | unknown(f"this {node.type.replace('_', ' ')}")

    def _redirected(self, node: Node) -> Risk:
        """The parser gives the words after a redirection to it, where bash gives them to the command."""
        body = node.child_by_field_name("body")
        others = [child for child in node.named_children if child != body]
        more = tuple(
            word for each in _redirects(others) for word in each.children_by_field_name("destination")[1:]
        )
        risk = self.rate(body, more) if body else HARMLESS
        if more and (body is None or body.type != "command"):
            risk |= unknown("arguments after a redirection")
        return risk | worst([self.rate(child) for child in others])

    def _command(self, node: Node, more: tuple[Node, ...]) -> Risk:
        given = [*node.children_by_field_name("name"), *node.children_by_field_name("argument"), *more]
        name, *args = [word for each in given for word in self._words(each)] or [UNSEEN]
        call = Call(name, tuple(args), self._directories)
        if name != "cd":
            return rate_call(call, rate)
        if (
            len(args) != 1
            or not call.is_known
            or args[0].startswith("-")
            or len(self._directories) > MOST_DIRECTORIES
        ):
            return unknown("this `cd`")
        # bash takes `link/..` by its text, and the kernel by where the link leads.
        by_text = (Path(os.path.normpath(each / args[0])) for each in self._directories)
        self._directories = tuple(
            dict.fromkeys([*self._directories, *filter(Path.is_dir, (*call.paths(args[0]), *by_text))])
        )
        return (
            HARMLESS
            if len(self._directories) > len(call.directories) or any(map(Path.is_dir, call.paths(args[0])))
            else unknown("`cd` to a directory that is not there")
        )

    def _redirect(self, node: Node) -> Risk:
        operator = next(child.type for child in node.children if not child.is_named)
        targets = [
            word for each in node.children_by_field_name("destination")[:1] for word in self._words(each)
        ]
        call = Call("a redirection", (), self._directories)
        if operator in (">&-", "<&-") or (
            operator in (">&", "<&") and all(re.fullmatch(r"\d+|-", each) for each in targets)
        ):
            return HARMLESS
        if operator == "<":
            return reading(call, targets)
        written = creating(call, targets, "writes")
        return written | Risk(frees_space=written.tier > 0 and not operator.endswith(">>"))

    def _words(self, node: Node) -> list[str]:
        pieces = list(_pieces(node))
        text = "".join(piece for piece, _ in pieces)
        bare = "".join("_" * len(piece) if is_quoted else piece for piece, is_quoted in pieces)
        if (
            UNSEEN in text
            or re.search(r"\{.*(,|\.\.).*\}|[=:]~", bare)
            or (bare.startswith("~") and not re.match(r"~(/|$)", bare))
        ):
            return [UNSEEN]
        if bare.startswith("~"):
            pieces = [(str(Path.home()), True), (pieces[0][0][1:], False), *pieces[1:]]
            text = "".join(piece for piece, _ in pieces)
        if not re.search(r"[*?]|\[.*\]", bare):
            return [text]
        if re.search(r"\[[:^=.]", bare):
            return [UNSEEN]  # Python's patterns have no such classes.
        pattern = "".join(glob.escape(piece) if is_quoted else piece for piece, is_quoted in pieces)
        found = [
            each
            for root in self._directories
            for each in islice(glob.iglob(pattern, root_dir=root), MOST_MATCHES)
        ]
        return [UNSEEN] if len(found) >= MOST_MATCHES else sorted(set(found)) or [text]


def _pieces(node: Node) -> Iterator[tuple[str, bool]]:
    """A word's text, in pieces that each say whether they are quoted."""
    text = _text(node)
    if node.type in ("word", "number") and not node.named_children:
        for piece in re.split(r"(\\.)", text, flags=re.DOTALL):
            yield (piece[1], True) if re.fullmatch(r"\\.", piece, re.DOTALL) else (piece, False)
    elif node.type == "raw_string":
        yield text[1:-1], True
    elif text in ("$HOME", "${HOME}") and not re.search(r"[\s*?\[]", str(Path.home())):
        yield str(Path.home()), True
    elif node.type == "string":
        inner = re.sub(
            r"^\$HOME\b|^\$\{HOME\}", lambda _: re.sub(r'([$`"\\])', r"\\\1", str(Path.home())), text[1:-1]
        )
        is_expanded = re.search(r"`|\$[\w({@*#?!$-]", re.sub(r"\\.", "", inner, flags=re.DOTALL))
        yield UNSEEN if is_expanded else re.sub(r'\\([$`"\\])', r"\1", inner), True
    elif node.type in ("concatenation", "command_name"):
        for child in node.children:
            yield from _pieces(child)
    else:
        yield UNSEEN, True


def _is_plain_test(node: Node) -> bool:
    """`[[` and `-v` evaluate subscripts, and an unquoted expansion could become a `-v`."""
    unquoted = re.sub(r'"[^"]*"', "", _text(node))
    return (
        unquoted.startswith("[ ")
        and not re.search(r"-v\b|[<>$`*?]", unquoted)
        and "-v" not in _text(node).replace("'", " ").replace('"', " ").split()
    )


def _redirects(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.type == "file_redirect":
            yield node
        elif node.type == "heredoc_redirect":
            yield from _redirects(node.named_children)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
