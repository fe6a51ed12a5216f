import re
import time
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from felix.domain.models import ModelName, StageModels


def _name(text: str) -> str:
    name = text.strip()
    if not name or len(name) > 100 or not name.isprintable():
        raise ValueError("A project needs a name: one line of at most 100 characters.")
    return name


def _inside_repository(text: str) -> str:
    path = PurePosixPath(text.strip())
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(f"{text!r} must be a relative path inside the repository.")
    return str(path)


def _command(text: str) -> str:
    if not text.strip():
        raise ValueError("A check needs a command.")
    return text.strip()


def _variable(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("Grant a variable by its name alone. Its value comes from Felix's environment.")
    if name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN", "FELIX_NOTIFY", "FELIX_TOKEN"):
        raise ValueError(f"{name} is Felix's own key, which no command may see.")
    return name


def _slug(text: str) -> str:
    if not re.fullmatch(r"[\w-]+/[\w.-]+", text, re.ASCII):
        raise ValueError(f"{text!r} is not of the form OWNER/REPO.")
    return text


ProjectName = Annotated[str, AfterValidator(_name)]
RepositoryPath = Annotated[str, AfterValidator(_inside_repository)]
GitHubSlug = Annotated[str, AfterValidator(_slug)]


class Check(BaseModel):
    """A command whose result Felix believes. It runs when a change touches `paths`, or `dir` if none."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    command: Annotated[str, AfterValidator(_command)]
    role: Literal["tests", "lint"] = "tests"
    dir: RepositoryPath = "."
    paths: tuple[str, ...] = ()
    may_be_empty: bool = False  # For a runner that is there before the first test is.
    timeout: float = Field(default=1800, gt=0, le=86_400)

    @property
    def label(self) -> str:
        return self.command if self.dir == "." else f"{self.command} (in {self.dir})"


class Grants(BaseModel):
    """What a project's commands may reach beyond the default sandbox."""

    model_config = ConfigDict(extra="forbid")

    read: list[str] = []
    env: list[Annotated[str, AfterValidator(_variable)]] = []
    copies: list[str] = []
    ports: list[Annotated[int, Field(ge=1024, le=65535)]] = Field(default=[], max_length=50)
    sockets: list[str] = []
    network: bool = False
    serial_tests: bool = False


class Policy(BaseModel):
    """What a project lets Felix do by itself."""

    model_config = ConfigDict(extra="forbid")

    spec: bool = False
    plan: bool = False
    autopilot: bool = False
    most_open: int | None = Field(default=None, ge=1, le=1000)  # Pull requests, before new work waits.
    open_pulls: Literal["auto", "draft", "click"] = "auto"
    fix_ci: bool = True
    resolve_conflicts: bool = True
    revise_on_review: bool = False
    ticket_on_failure: bool = False
    model: ModelName | None = None
    stage_models: StageModels = {}


class Project(BaseModel):
    name: str
    source: str
    local: bool
    remote: str
    github: str | None = None
    directory: str
    branch: str = ""
    setup: str = ""
    dev: str = ""  # The command of its dev server.
    checks: list[Check] = []
    grants: Grants = Grants()
    policy: Policy = Policy()
    own: list[str] = []  # What the user has set, which the repository's config.toml does not override.
    failing: list[str] = []  # The default branch's failed checks that have had their ticket.
    created_at: float = Field(default_factory=time.time)

    @property
    def test_checks(self) -> list[Check]:
        return [check for check in self.checks if check.role == "tests"]
