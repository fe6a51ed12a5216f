"""What Felix and the model have said. It lies outside the sandbox, and each run of Aider gets a copy."""

import re
from pathlib import Path

from pydantic import BaseModel

from felix.home.paths import write_private

MOST_FILES = 20
_ADDED = re.compile(r"^> (.+?) *\n> Add file to the chat\?.*: y *$", re.MULTILINE)


class Exchange(BaseModel):
    message: str
    reply: str


class Transcript(BaseModel):
    exchanges: list[Exchange] = []
    unsent: str = ""  # The output of commands that a stop kept from the model.
    files: list[str] = []  # In the chat, the most recently used last.

    def save(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        write_private(path, self.model_dump_json())

    def use(self, paths: list[str]) -> None:
        self.files = [*(each for each in self.files if each not in paths), *paths][-MOST_FILES:]

    def as_chat_history(self) -> str:
        """To Aider, a line that begins with `# `, `#### ` or `> ` is not the model's, so it is indented."""
        return "".join(
            "".join(f"#### {line}\n" for line in each.message.splitlines())
            + re.sub(r"(?m)^(?=# |#### |> )", " ", "\n".join(each.reply.splitlines()) or "…")
            + "\n"
            for each in self.exchanges
        )


def files_added(chat_history: str) -> list[str]:
    return list(dict.fromkeys(_ADDED.findall(chat_history)))
