"""The skills that this machine has: Felix's, the user's own, and those that were pulled."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from felix.domain.errors import FelixError
from felix.home.json_files import read_saved
from felix.home.paths import Home, write_private
from felix.knowledge.retrieval import Retriever, fitting, telling_words
from felix.knowledge.skills.skill import Skill, parse

BUNDLED = Path(__file__).parent / "bundled"
BUDGET_CHARACTERS = 24_000
CLOSE_TO_A_TICKET = 0.45
WORDS_SHARED_WITH_A_TICKET = 3


class Library:
    def __init__(self, home: Home) -> None:
        self.directory = home.data / "skills"
        self._home = home
        self._pulled = self.directory / "pulled.json"

    def all(self) -> list[Skill]:
        """The user's own replace Felix's of the same name. A stranger's replace none."""
        own = list(_read(self.directory, "yours"))
        replaced = {skill.name for skill in own if not skill.quarantined}
        return [
            *(each for each in _read(BUNDLED, "bundled") if each.name not in replaced),
            *own,
            *self.pulled(),
        ]

    def usable(self) -> list[Skill]:
        return [skill for skill in self.all() if not skill.quarantined]

    def pulled(self) -> list[Skill]:
        return read_saved(
            self._pulled,
            lambda saved: [Skill(**each) for each in saved],
            if_damaged="run `felix skills pull`",
        )

    def keep(self, pulled: list[Skill]) -> None:
        self._home.file("skills").mkdir(exist_ok=True)
        write_private(self._pulled, json.dumps(list(map(asdict, pulled))))

    def index(self) -> int:
        return Retriever(self._home).index(list(map(_searched, self.usable())))

    def retrieve(
        self, problem: str, most: int = 3, *, keywords_only: bool = False
    ) -> tuple[list[Skill], str | None]:
        """With a caveat, if only keywords could be used."""
        skills, retriever = self.usable(), Retriever(None if keywords_only else self._home)
        order = retriever.rank(list(map(_searched, skills)), problem, least_similarity=0.1)
        return _fitting([skills[place] for place in order[:most]]), retriever.caveat

    def for_ticket(self, text: str) -> list[Skill]:
        """Most tickets need none, and each is paid for, so one word in common is not enough."""
        skills, words = self.usable(), telling_words(text)
        similar = Retriever(self._home).similarities(list(map(_searched, skills)), text) or [0] * len(skills)
        close = [
            (similarity, shared, skill)
            for skill, similarity in zip(skills, similar, strict=True)
            if (shared := len(words & telling_words(_searched(skill)))) or similarity
            if similarity >= CLOSE_TO_A_TICKET
            or (
                shared >= WORDS_SHARED_WITH_A_TICKET
                and (not similarity or similarity >= CLOSE_TO_A_TICKET / 2)
            )
        ]
        return _fitting([skill for *_, skill in sorted(close, key=lambda each: each[:2], reverse=True)[:2]])


def _searched(skill: Skill) -> str:
    return f"{skill.name.replace('-', ' ')}: {skill.description}"


def _fitting(skills: list[Skill]) -> list[Skill]:
    return fitting(skills, lambda skill: len(skill.body), BUDGET_CHARACTERS)


def _read(directory: Path, source: str) -> Iterator[Skill]:
    first_with_name: dict[object, Path] = {}
    for path in sorted(directory.glob("*.[Mm][Dd]")):
        yield Skill(
            path.stem, "", "", source, path=str(path), quarantined=f"Move {path.name} to NAME/SKILL.md."
        )
    for path in sorted(directory.glob("*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]")):
        try:
            fields, body = parse(path.read_bytes())
            if (first := first_with_name.setdefault(fields["name"], path)) != path:
                raise FelixError(f"The skill in {first.parent.name}/ has the name {fields['name']} too.")
            yield Skill(str(fields["name"]), str(fields["description"]).strip(), body, source, path=str(path))
        except (FelixError, OSError) as error:
            yield Skill(path.parent.name, "", "", source, path=str(path), quarantined=str(error))
