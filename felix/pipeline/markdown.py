"""Put anyone's text into Markdown, where it stays text."""

import re

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_CODE = re.compile(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)", re.DOTALL)


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def code(text: str) -> str:
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{' '.join(text.split())}{padding}{ticks}"


def inert(text: str) -> str:
    """Markdown that cannot hide what follows it, load an image or notify anyone."""
    pieces, position = [], 0
    for span in _CODE.finditer(text):
        pieces += [_prose(text[position : span.start()]), span[0]]
        position = span.end()
    with_code = "".join([*pieces, _prose(text[position:])])
    # Code is left as it is, unless a real parser disagrees about where the code lies.
    tokens = _MARKDOWN.parse(f"{with_code}\n\n# End")
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    if tokens[-1].type == "heading_close" and kinds.isdisjoint({"html_inline", "html_block", "image"}):
        return with_code
    return _prose(text).replace("`", "&#96;").replace("~~~", "&#126;~~")


def _prose(text: str) -> str:
    return re.sub(r"(?<!\w)@(?=\w)", "@&#8203;", text.replace("<", "&lt;").replace("![", "!&#91;"))


def one_line(text: str) -> str:
    return cell(inert(" ".join(text.split())))


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
