"""Pull skills from git repositories. Only each SKILL.md is read, as a blob: nothing is checked out or run."""

import os
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from felix.domain.errors import FelixError
from felix.git.runner import Git
from felix.home.paths import write_private
from felix.knowledge.skills.library import Library
from felix.knowledge.skills.skill import LARGEST_BYTES, Skill, as_mapping, as_text, parse
from felix.knowledge.skills.vetting import why_suspect

SLUG = re.compile(r"\w[\w-]*/\w[\w.-]*")
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
MOST_SKILLS = 500


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str | None = None
    skills: tuple[str, ...] = ()  # With none, all of them.

    @property
    def url(self) -> str:
        host = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        return f"{host}/{self.repository}.git" if SLUG.fullmatch(self.repository) else self.repository


def sources_file(library: Library) -> Path:
    return library.directory / "sources.yaml"


def read_sources(path: Path) -> list[Source]:
    try:
        top = {str(name).lower(): value for name, value in as_mapping(as_text(path.read_bytes())).items()}
        if set(top) - {"sources"} or not isinstance(entries := top.get("sources") or [], list):
            raise FelixError("It must hold only `sources:`, with a list below it.")
        return list(map(_source, entries))
    except FileNotFoundError:
        return []
    except FelixError as error:
        raise FelixError(f"{path} cannot be used. {error}") from None


def pull(library: Library, *, update: bool = False) -> list[str]:
    """Pin what is not pinned. A source that fails keeps the skills that it had. Returns the failures."""
    sources, known = read_sources(sources_file(library)), library.pulled()
    pinned, pulled, failures = [], [], []
    for source in sources:
        try:
            commit, skills = fetch(replace(source, commit=None) if update else source)
        except FelixError as error:
            failures.append(f"{source.repository}: {error}")
            pinned.append(source)
            pulled += [skill for skill in known if skill.source == source.repository]
        else:
            pinned.append(replace(source, commit=commit))
            pulled += skills
    library.keep(list(dict.fromkeys(pulled)))
    if pinned != sources:
        _write_sources(library, pinned)
    return failures


def add(library: Library, wanted: str) -> list[Skill]:
    """`owner/repo@skill`, or a repository alone for all its skills. It is fetched before it is listed."""
    found = re.fullmatch(r"(.+?)(?:@([a-z0-9-]+))?", wanted.strip())
    if not found:
        raise FelixError("Name a skill as owner/repo@skill.")
    repository, name = found.groups()
    sources = read_sources(sources_file(library))
    earlier = next((each for each in sources if each.repository == repository), None)
    names = (
        ()
        if not name or (earlier and not earlier.skills)
        else tuple(dict.fromkeys([*(earlier.skills if earlier else ()), name]))
    )
    commit, skills = fetch(Source(repository, earlier.commit if earlier else None, names))
    if not (added := [skill for skill in skills if name in (None, skill.name)]):
        raise FelixError(
            f"{repository} has no skill named {name!r}." if name else f"{repository} has no SKILL.md."
        )
    library.keep([*(skill for skill in library.pulled() if skill.source != repository), *skills])
    _write_sources(
        library, [*(each for each in sources if each != earlier), Source(repository, commit, names)]
    )
    return added


def fetch(source: Source) -> tuple[str, list[Skill]]:
    with tempfile.TemporaryDirectory(prefix="felix-skills-") as directory:
        git = Git(Path(directory))
        git.init("--bare")
        git("fetch", "-q", "--depth=1", "--no-tags", "--", source.url, source.commit or "HEAD")
        commit = git("rev-parse", "FETCH_HEAD^{commit}")
        entries = [
            (*details.split(), path)
            for details, _, path in (
                each.partition("\t") for each in git.paths("ls-tree", "-r", "-l", commit)
            )
        ]
        files = [
            each
            for each in entries
            if each[0] in ("100644", "100755") and PurePosixPath(each[4]).name == "SKILL.md"
        ]
        if len(files) > MOST_SKILLS:
            raise FelixError(f"It has {len(files):,} skills, and the limit is {MOST_SKILLS}.")
        skills = [
            _vetted(
                os.fsencode(git("cat-file", "blob", blob))
                if int(size) <= LARGEST_BYTES
                else bytes(LARGEST_BYTES + 1),
                source,
                commit,
                path,
            )
            for _, _, blob, size, path in files
        ]
    if missing := set(source.skills) - {skill.name for skill in skills}:
        raise FelixError(f"{source.repository} has no skill named {min(missing)!r} at {commit[:7]}.")
    return commit, [skill for skill in skills if not source.skills or skill.name in source.skills]


def _vetted(content: bytes, source: Source, commit: str, path: str) -> Skill:
    try:
        fields, body = parse(content)
    except FelixError as error:
        return Skill(
            PurePosixPath(path).parent.name or "skill", "", "", source.repository, commit, path, str(error)
        )
    name, description = str(fields["name"]), str(fields["description"]).strip()
    return Skill(name, description, body, source.repository, commit, path, why_suspect(fields, body))


def _source(entry: Any) -> Source:
    fields = {"repository": entry} if isinstance(entry, str) else entry
    fields = {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else {}
    repository = fields.pop("repository", None)
    commit = fields.pop("commit", None)
    skills = fields.pop("skills", [])
    if fields or not isinstance(repository, str) or not repository.strip():
        raise FelixError("Each source has a `repository`, and may have a `commit` and `skills`.")
    if commit and not (isinstance(commit, str) and COMMIT.fullmatch(commit.lower())):
        raise FelixError(f"The commit of {repository} must be given in full: a branch or a tag can move.")
    names = re.split(r"[,\s]+", skills) if isinstance(skills, str) else skills
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FelixError(f"The skills of {repository} must be a list of names.")
    return Source(
        repository.strip(), commit.lower() if commit else None, tuple(name.lower() for name in names if name)
    )


def _write_sources(library: Library, sources: list[Source]) -> None:
    entries = [
        {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in vars(each).items()
            if value
        }
        for each in sources
    ]
    write_private(sources_file(library), yaml.safe_dump({"sources": entries}, sort_keys=False))
