"""What a scripted model says. A script gives each stage its turns, and a turn is a list of replies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Block = dict[str, Any]


@dataclass
class Failure:
    """Answer with an HTTP error, `times` times, before going on with the turn."""

    status: int
    message: str = "Scripted failure"
    times: int = 1
    retry_after: int | None = None


@dataclass
class Wait:
    """Hold the next reply until the condition is true."""

    until: Callable[[], bool]


Reply = list[Block]
Turn = list[Reply | Failure | Wait]
Script = dict[str, list[Turn]]


def think(text: str) -> Block:
    return {"type": "thinking", "thinking": text}


def say(text: str) -> Block:
    return {"type": "text", "text": text}


def tool(name: str, **arguments: Any) -> Block:
    return {"type": "tool_use", "name": name, "input": arguments}


def read(path: str) -> Block:
    return tool("Read", file_path=path)


def write(path: str, content: str) -> Block:
    return tool("Write", file_path=path, content=content)


def edit(path: str, old: str, new: str) -> Block:
    return tool("Edit", file_path=path, old_string=old, new_string=new)


def shell(command: str) -> Block:
    return tool("mcp__felix__shell", command=command)


def report(summary: str, **fields: Any) -> Block:
    return tool("StructuredOutput", summary=summary, **fields)


def proving(*tests: str) -> list[dict[str, Any]]:
    """A report's `tests`, with one test for each criterion in order."""
    return [{"criterion": number, "tests": [test]} for number, test in enumerate(tests, start=1)]
