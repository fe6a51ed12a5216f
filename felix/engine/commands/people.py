from collections.abc import Mapping, Sequence
from typing import Any

from felix.domain.people import Role
from felix.engine.acting import caller
from felix.engine.engine import Engine
from felix.home.people import Person


def show_me(engine: Engine) -> dict[str, str]:
    """The name and role that belong to your key."""
    return caller()._asdict()


def list_people(engine: Engine) -> Sequence[Mapping[str, Any]]:
    """Everyone who has a token."""
    return engine.people.all()


def add_person(engine: Engine, name: str, role: Role = Role.MEMBER) -> dict[str, Any]:
    """Make a token. Only its hash is kept, so this answer is the one place where it shows."""
    person, token = engine.people.add(name, role)
    url = engine.store.settings().url
    return {**person, "token": token, "link": url and f"{url}/#key={token}"}


def set_role(engine: Engine, name: str, role: Role) -> Mapping[str, Any]:
    """Change what a person may do, from their next command on. Their terminals close."""
    return _changed(engine, engine.people.set_role(name, role))


def revoke_person(engine: Engine, name: str) -> Mapping[str, Any]:
    """End a token at once, in open tabs and terminals too."""
    return _changed(engine, engine.people.revoke(name))


def _changed(engine: Engine, person: Person) -> Person:
    engine.workbench.close_terminals_of(person["name"])
    engine.feed.publish("people")
    return person
