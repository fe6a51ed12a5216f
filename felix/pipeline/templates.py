"""Prompts and the pull request's text are Markdown templates. Users' text only ever fills a variable."""

import re
from pathlib import Path

import jinja2

_CODE = re.compile(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)", re.DOTALL)


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def code(text: str) -> str:
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{' '.join(text.split())}{padding}{ticks}"


def inert(text: str) -> str:
    """Markdown that cannot hide what follows it, load an image or notify anyone. Code is left as it is."""

    def prose(part: str) -> str:
        return re.sub(r"(?<!\w)@(?=\w)", "@&#8203;", part.replace("<", "&lt;").replace("![", "!&#91;"))

    pieces, position = [], 0
    for span in _CODE.finditer(text):
        if len(span[1]) >= 3 or "\n\n" not in span[0]:
            pieces += [prose(text[position : span.start()]), span[0]]
            position = span.end()
    return "".join([*pieces, prose(text[position:])])


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters |= {"fenced": fenced, "code": code, "inert": inert, "cell": cell}


def render(name: str, **variables: object) -> str:
    return _environment.get_template(f"{name}.md").render(variables).strip()
