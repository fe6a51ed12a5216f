"""People's tokens, stored hashed. They lie outside the database, so no restore brings a revoked one back."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from filelock import FileLock

from felix.domain.errors import FelixError, Locked
from felix.domain.people import FELIX, OWNER, Caller, Role
from felix.home.json_files import read_saved
from felix.home.keys import access_key
from felix.home.paths import Home, write_private

LONGEST_NAME = 40


class Person(TypedDict):
    name: str
    role: Role
    added_at: float


class People:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.file("people.json")

    def identify(self, key: str) -> Caller:
        """Read anew each time, so that a revocation holds at once, in every process."""
        digest = _digest(key)
        if secrets.compare_digest(digest, _digest(access_key(self._home))):
            return OWNER
        if person := self._by_digest().get(digest):
            return Caller(person["name"], Role(person["role"]))
        raise Locked

    def all(self) -> list[Person]:
        return list(self._by_digest().values())

    def add(self, name: str, role: Role) -> tuple[Person, str]:
        """With their token, which is never known again."""
        name, token = " ".join(name.split()), f"felix_{secrets.token_hex(20)}"
        if not name or len(name) > LONGEST_NAME or not name.isprintable():
            raise FelixError(f"A person needs a name of at most {LONGEST_NAME} characters.")
        if name.casefold() in map(str.casefold, (OWNER.name, FELIX.name, "you")):
            raise FelixError(
                f"The name {name!r} has a meaning of its own in a ticket's history. Choose another."
            )
        with self._changing() as people:
            if name.casefold() in (each["name"].casefold() for each in people.values()):
                raise FelixError(f"The name {name!r} is taken. For a new token, revoke the old one first.")
            person = people[_digest(token)] = Person(name=name, role=role, added_at=time.time())
        return person, token

    def set_role(self, name: str, role: Role) -> Person:
        with self._changing() as people:
            person = people[_find(people, name)]
            person["role"] = role
        return person

    def revoke(self, name: str) -> Person:
        with self._changing() as people:
            return people.pop(_find(people, name))

    def _by_digest(self) -> dict[str, Person]:
        return read_saved(self._path, dict, if_damaged="add the people again")

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Person]]:
        with FileLock(self._home.file("people.lock")):
            people = self._by_digest()
            yield people
            write_private(self._path, json.dumps(people))


def _digest(token: str) -> str:
    """A token is random and long, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _find(people: dict[str, Person], name: str) -> str:
    for digest, person in people.items():
        if person["name"].casefold() == " ".join(name.split()).casefold():
            return digest
    raise FelixError(f"There is nobody named {name!r}.")
