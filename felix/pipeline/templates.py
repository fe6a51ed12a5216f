"""Prompts and the pull request's text are Markdown templates. Users' text only ever fills a variable."""

from collections.abc import Callable
from pathlib import Path

import jinja2

from felix.domain.text import spent
from felix.pipeline.markdown import cell, code, fenced, inert, one_line


def renderer(directory: Path) -> Callable[..., str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(directory),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "fenced": fenced,
        "code": code,
        "inert": inert,
        "cell": cell,
        "spent": spent,
        "one_line": one_line,
    }
    return lambda name, /, **variables: environment.get_template(f"{name}.md").render(variables).strip()


render = renderer(Path(__file__).parent / "prompts")
