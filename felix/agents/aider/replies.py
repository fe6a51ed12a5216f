"""Aider has no tools and no structured output, so the model writes commands and its report between tags."""

import re
from dataclasses import dataclass

_EDIT = re.compile(r"^<{5,9} SEARCH>?[ \t]*$.*?^>{5,9} REPLACE[ \t]*$", re.DOTALL | re.MULTILINE)
_TAG = re.compile(r"^[ \t]*<(?:setup ?/>|(shell|report)>(.*?)</\1>[ \t]*$)", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\A`{3,}\w*\n(.*)\n`{3,}\Z", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    commands: list[str | None]  # None stands for setup.
    report: str | None
    has_edits: bool
    prose: str

    @classmethod
    def parse(cls, text: str) -> Reply:
        """A tag counts only at the start of a line, and never within an edit."""
        spans = [found.span() for found in _EDIT.finditer(text)]
        tags, at = [], 0
        while found := _TAG.search(text, at):
            within = next((end for start, end in spans if start <= found.start() < end), None)
            tags += [] if within else [found]
            at = within or found.end()
        edits = [span for span in spans if not any(tag.start() <= span[0] < tag.end() for tag in tags)]
        cuts = sorted([*edits, *(tag.span() for tag in tags)])
        edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
        prose = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        bodies = [(tag[1], tag[2] and _FENCE.sub(r"\1", tag[2].strip())) for tag in tags]
        return cls(
            commands=[body for kind, body in bodies if kind != "report"],
            report=next((body for kind, body in reversed(bodies) if kind == "report"), None),
            has_edits=bool(edits),
            prose=re.sub(r"(?m)^.*\n`{3,}\w*\n\s*`{3,}$", "", prose).strip(),  # What an edit leaves behind.
        )

    @property
    def is_for_felix(self) -> bool:
        return not self.has_edits and bool(self.commands or self.report)
