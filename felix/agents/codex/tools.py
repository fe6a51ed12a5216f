"""The tools that Felix lends to Codex. They have the names and the limits of Claude's."""

import base64
import difflib
import mimetypes
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from felix.agents.guard import why_refused
from felix.agents.narration import log_edit
from felix.agents.reporting import SETUP, SHOWN_CHARACTERS, LeanSchema, as_result
from felix.agents.runtime import Workplace
from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.text import shorten
from felix.sandbox.sandbox import Limits

Json = dict[str, Any]
LARGEST_FILE_BYTES = 10_000_000
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class Tool(BaseModel):
    def run(self, workplace: Workplace, limits: Limits) -> str | Json:
        raise NotImplementedError


class Shell(Tool):
    command: str

    def run(self, workplace: Workplace, limits: Limits) -> str:
        return as_result(workplace.shell(self.command, limits), workplace.redact)


class Setup(Tool):
    def run(self, workplace: Workplace, limits: Limits) -> str:
        assert workplace.setup is not None
        return as_result(workplace.setup(), workplace.redact)


class Read(Tool):
    file_path: str
    offset: int = Field(default=1, ge=1, description="The first line")
    limit: int = Field(default=400, ge=1, description="How many lines")

    def run(self, workplace: Workplace, limits: Limits) -> str | Json:
        path = workplace.worktree / self.file_path
        content = _bytes_of(path)
        workplace.log(EventKind.READ, workplace.relative(self.file_path))
        if (kind := mimetypes.guess_type(path)[0]) in PICTURES:
            return {
                "type": "inputImage",
                "imageUrl": f"data:{kind};base64,{base64.b64encode(content).decode()}",
            }
        lines = workplace.redact(content.decode(errors="replace")).splitlines(keepends=True)
        last = self.offset + self.limit - 1
        more = f"\n[The file has {len(lines):,} lines.]" * (last < len(lines))
        return shorten("".join(lines[self.offset - 1 : last]), SHOWN_CHARACTERS) + more


class Write(Tool):
    file_path: str
    content: str

    def run(self, workplace: Workplace, limits: Limits) -> str:
        path = workplace.worktree / self.file_path
        old = _bytes_of(path).decode(errors="replace") if path.exists() else ""
        return _replace(workplace, self.file_path, old, self.content, tool="Write")


class Edit(Tool):
    file_path: str
    old_string: str = Field(min_length=1)
    new_string: str

    def run(self, workplace: Workplace, limits: Limits) -> str:
        old = _bytes_of(workplace.worktree / self.file_path).decode()
        if (times := old.count(self.old_string)) != 1:
            raise FelixError(
                f"old_string must occur exactly once in {self.file_path}, and occurs {times} times."
            )
        new = old.replace(self.old_string, self.new_string)
        return _replace(workplace, self.file_path, old, new, tool="Edit")


TOOLS: dict[str, tuple[type[Tool], str]] = {
    "shell": (Shell, ""),
    "setup": (Setup, SETUP),
    "Read": (Read, "Read lines of a file in the worktree, or look at a picture there."),
    "Write": (Write, "Create a file in the worktree, or replace all of it."),
    "Edit": (Edit, "In a file of the worktree, replace a text that occurs exactly once."),
}


def specifications(workplace: Workplace) -> list[Json]:
    return [
        {
            "type": "function",
            "name": name,
            "description": description or workplace.shell_description,
            "inputSchema": tool.model_json_schema(schema_generator=LeanSchema),
        }
        for name, (tool, description) in TOOLS.items()
    ]


def carry_out(name: str, arguments: Any, workplace: Workplace, limits: Limits) -> Json:
    try:
        call = TOOLS[name][0].model_validate(arguments)
        if refusal := why_refused(name, call.model_dump(), workplace, limits):
            raise FelixError(refusal)
        return answer(call.run(workplace, limits))
    except (FelixError, OSError, UnicodeError, ValidationError) as error:
        workplace.log(EventKind.TOOL_ERROR, shorten(str(error), 2000), tool=name)
        return answer(workplace.redact(str(error)), success=False)


def answer(content: str | Json, *, success: bool = True) -> Json:
    item = {"type": "inputText", "text": content} if isinstance(content, str) else content
    return {"success": success, "contentItems": [item]}


def _bytes_of(path: Path) -> bytes:
    if not path.is_file():
        raise FelixError(f"There is no file at {path}.")
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise FelixError(f"{path} has over {LARGEST_FILE_BYTES:,} bytes. Use `shell` on it.")
    return path.read_bytes()


def _replace(workplace: Workplace, given: str, old: str, new: str, *, tool: str) -> str:
    path, content = workplace.worktree / given, new.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    patch = islice(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""), 2, None)
    log_edit(workplace.log, workplace.relative(given), list(patch), tool=tool)
    return f"{given} is written."
