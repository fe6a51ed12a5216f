import re
from dataclasses import dataclass

import yaml

from felix.domain.errors import FelixError

LARGEST_BYTES = 40_000
NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    source: str  # "bundled", "yours", or the repository that it was pulled from.
    commit: str | None = None
    path: str | None = None
    quarantined: str | None = None  # Why it is never given to an agent.

    @property
    def is_trusted(self) -> bool:
        return self.commit is None


def parse(content: bytes) -> tuple[dict[str, object], str]:
    """The front matter, with a valid `name` and `description`, and the Markdown after it."""
    if len(content) > LARGEST_BYTES:
        raise FelixError(f"It has {len(content):,} bytes, and the limit is {LARGEST_BYTES:,}.")
    if not (found := FRONT_MATTER.match(as_text(content))):
        raise FelixError("It does not begin with front matter between two lines of ---.")
    fields = {str(name).lower(): value for name, value in as_mapping(found[1]).items()}
    name, description = fields.get("name"), fields.get("description")
    if not isinstance(name, str) or not NAME.fullmatch(name) or len(name) > 64:
        raise FelixError("Its name must be 1 to 64 lower-case letters, digits and single hyphens.")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= 1024:
        raise FelixError("Its description must have 1 to 1,024 characters.")
    return fields, found[2].strip()


def as_text(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise FelixError("It is not UTF-8 text.") from None


def as_mapping(text: str) -> dict[object, object]:
    try:
        loaded = yaml.load(text, yaml.BaseLoader)  # Every value stays text, even a commit of digits.
    except (yaml.YAMLError, RecursionError) as error:
        hint = " Put a value that holds a colon in quotes." * ("mapping values are not" in str(error))
        raise FelixError(f"It is not valid YAML.{hint} {' '.join(str(error).split())}") from None
    if not isinstance(loaded, dict | None):
        raise FelixError("Its YAML must be a mapping of names to values.")
    return loaded or {}
