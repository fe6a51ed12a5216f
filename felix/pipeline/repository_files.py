"""`.felix/` in a repository: shared settings, and commands that shape the prompts."""

import re
import tomllib
from dataclasses import dataclass, field
from typing import Literal, get_args

import yaml
from markdown_it import MarkdownIt
from pydantic import BaseModel, ConfigDict, ValidationError

from felix.domain.errors import FelixError
from felix.domain.models import ModelStage
from felix.domain.projects import Check, Project
from felix.git.clone import Clone

CONFIG = ".felix/config.toml"
COMMANDS = ".felix/commands/"
STAGES = get_args(ModelStage)
LONGEST_FILE = 50_000
MOST_COMMANDS = 100
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_SLASH = re.compile(r"/([\w-]+)(?:[ \t]+(.*))?")


class Defaults(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    spec: bool | None = None
    plan: bool | None = None
    autopilot: bool | None = None


class SharedConfig(BaseModel):
    """It has no grants, so that a repository cannot widen its own sandbox."""

    model_config = ConfigDict(extra="forbid")

    setup: str | None = None
    checks: list[Check] | None = None
    defaults: Defaults = Defaults()

    def applied_to(self, project: Project) -> Project:
        """What the user has set on this machine wins."""

        def shared(values: dict[str, object]) -> dict[str, object]:
            return {
                name: value for name, value in values.items() if value is not None and name not in project.own
            }

        policy = project.policy.model_copy(update=shared(dict(self.defaults)))
        return project.model_copy(
            update={"policy": policy, **shared({"setup": self.setup, "checks": self.checks})}
        )


class FrontMatter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mode: Literal["extend", "replace"] = "extend"
    description: str = ""


class Command(FrontMatter):
    text: str


@dataclass(frozen=True)
class RepositoryFiles:
    config: SharedConfig = field(default_factory=SharedConfig)
    commands: dict[str, Command] = field(default_factory=dict)

    def expand(self, text: str) -> str:
        """Each line that is a slash command becomes its text. Code blocks and unknown names stay."""
        if not self.commands or "/" not in text:
            return text
        lines = text.replace("\r\n", "\n").split("\n")
        blocks = (
            token.map
            for token in MarkdownIt().parse("\n".join(lines))
            if token.type in ("fence", "code_block")
        )
        in_code = {number for span in blocks if span for number in range(*span)}
        for number, line in enumerate(lines):
            found = None if number in in_code else _SLASH.fullmatch(line.strip())
            if found and (name := found[1].lower()) in self.commands and name not in STAGES:
                body, arguments = self.commands[name].text, found[2] or ""
                lines[number] = (
                    body.replace("$ARGUMENTS", arguments)
                    if "$ARGUMENTS" in body
                    else f"{body}\n\n{arguments}".strip()
                )
        return "\n".join(lines)


def read_repository_files(clone: Clone, branch: str) -> RepositoryFiles:
    """From the remote's branch as last fetched, which no agent can write to."""
    tip = f"refs/remotes/origin/{branch}"
    paths = clone.git.paths("ls-tree", "-r", "--name-only", tip, "--", ".felix")

    def text_of(path: str) -> str:
        if len(text := clone.read(tip, path).removeprefix("\ufeff").replace("\r\n", "\n")) > LONGEST_FILE:
            raise FelixError(f"{path} has {len(text):,} characters, and the limit is {LONGEST_FILE:,}.")
        return text

    named = [path for path in paths if path.startswith(COMMANDS) and path.lower().endswith(".md")]
    if len(named) > MOST_COMMANDS:
        raise FelixError(f"{COMMANDS} holds {len(named):,} commands, and the limit is {MOST_COMMANDS}.")
    commands = dict(parse_command(path, text_of(path)) for path in named)
    return RepositoryFiles(parse_config(text_of(CONFIG)) if CONFIG in paths else SharedConfig(), commands)


def parse_config(text: str) -> SharedConfig:
    try:
        return SharedConfig.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = found[1] if found else len(text.rstrip().split("\n"))
        raise FelixError(f"{CONFIG}, line {line}: {str(error).partition(' (at ')[0]}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(part for part in first["loc"] if isinstance(part, str))
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "extra_forbidden":
            tables: dict[str, type[BaseModel]] = {"checks": Check, "defaults": Defaults}
            known = ", ".join(tables.get(path.partition(".")[0], SharedConfig).model_fields)
            problem = f"this is no setting. Here the file takes {known}, and never sandbox grants"
        raise FelixError(f"{CONFIG}, line {_line_of(text, first['loc'])}: {path}: {problem}.") from error


def parse_command(path: str, text: str) -> tuple[str, Command]:
    name = path.removeprefix(COMMANDS)[: -len(".md")].lower()
    name = name.replace("_", "-") if name.replace("_", "-") in STAGES else name
    if not re.fullmatch(r"[\w-]+", name):
        raise FelixError(
            f"{path}, line 1: a command's name has only letters, digits, - and _, and no folder."
        )
    found = _FRONT_MATTER.match(text)
    if not found and re.match(r"---[ \t]*\n", text):
        raise FelixError(f"{path}, line 1: the front matter that begins here has no closing ---.")
    try:
        matter = FrontMatter.model_validate((found and yaml.load(found[1], yaml.BaseLoader)) or {})
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise FelixError(
            f"{path}, line {mark.line + 2 if mark else 2}: {getattr(error, 'problem', error)}."
        ) from error
    except ValidationError as error:
        line = _line_of(text, error.errors()[0]["loc"])
        raise FelixError(
            f"{path}, line {line}: front matter takes `description`, and `mode: extend` or `replace`."
        ) from error
    if not (body := text[found.end() if found else 0 :].strip()):
        raise FelixError(f"{path}, line {len(text.rstrip().splitlines()) or 1}: the command has no text.")
    return name, Command(text=body, **dict(matter))


def _line_of(text: str, location: tuple[int | str, ...]) -> int:
    """The parsers keep no positions, so each key is looked for below the one before."""
    lines, at = text.split("\n"), 0
    for place, key in enumerate(location):
        if isinstance(key, str):
            skipped = next((each for each in location[place + 1 : place + 2] if isinstance(each, int)), 0)
            pattern = re.compile(rf"""(^|[{{,.])[\s\[]*["']?{re.escape(key)}["']?\s*[=:\].]""")
            matches = [number for number in range(at, len(lines)) if pattern.search(lines[number])]
            at = matches[min(skipped, len(matches) - 1)] if matches else at
    return at + 1
