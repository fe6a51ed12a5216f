import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from felix.cli.output import json_option, plain, show, table
from felix.domain.errors import FelixError
from felix.domain.text import count

if TYPE_CHECKING:
    from felix.knowledge.skills.library import Library
    from felix.knowledge.skills.skill import Skill

DISCOVERED = 3


@click.group()
def skills() -> None:
    """Know-how that agents are given, in the SKILL.md format."""


@skills.command("list")
@json_option
def list_skills(as_json: bool) -> None:
    """List them, with where each comes from and why any is quarantined."""
    _show(_library().all(), as_json)


@skills.command()
@click.option("--update", is_flag=True, help="Pin each source to its latest commit.")
@json_option
def pull(update: bool, as_json: bool) -> None:
    """Fetch and vet the skills that sources.yaml names. Exits 1 if a source fails."""
    from felix.knowledge.skills import sources

    library = _library()
    failures = sources.pull(library, update=update)
    _show(
        library.pulled(),
        as_json,
        f"None is pulled. Name repositories in {sources.sources_file(library)}, or use `felix skills add`.",
    )
    for failure in failures:
        click.echo(f"Error: {plain(failure)}", err=True)
    sys.exit(bool(failures))


@skills.command()
@click.argument("skill", metavar="OWNER/REPO@SKILL")
@click.option("--index", "then_index", is_flag=True, help="Index afterwards.")
@json_option
def add(skill: str, then_index: bool, as_json: bool) -> None:
    """Fetch and vet a skill, and pin it in sources.yaml. Exits 1 if it is quarantined."""
    from felix.knowledge.skills import sources

    _show(added := sources.add(_library(), skill), as_json)
    if then_index:
        click.echo(_index()["note"], err=True)
    sys.exit(all(each.quarantined for each in added))


@skills.command()
@json_option
def index(as_json: bool) -> None:
    """Fetch the embedding model (23 MB) if it is missing, and embed every skill. Exits 1 if it cannot."""
    show(done := _index(), as_json, lambda _: done["note"])
    sys.exit(not done["ok"])


@skills.command()
@click.argument("problem")
@click.option("--keywords-only", is_flag=True, help="Without the embedding model.")
@json_option
def retrieve(problem: str, keywords_only: bool, as_json: bool) -> None:
    """Show the three that an agent would be given for a PROBLEM."""
    found, caveat = _library().retrieve(problem, keywords_only=keywords_only)
    if caveat:
        click.echo(caveat, err=True)
    _show(found, as_json, "None matches.")


@skills.command()
@click.argument("query")
@json_option
def find(query: str, as_json: bool) -> None:
    """Search skills.sh."""
    from felix.knowledge.skills.directory import search

    found = search(query)
    rows = [(f"{each.source}@{each.name}", f"{each.installs:,}") for each in found]
    show(
        [each.model_dump() for each in found],
        as_json,
        lambda _: table(("SKILL", "INSTALLS"), rows) if rows else "None matches.",
    )


def discover_for(problem: str, *, dry_run: bool) -> None:
    """A run goes on with the skills that it has, whatever fails here."""
    from felix.home.paths import Home
    from felix.knowledge.skills import sources
    from felix.knowledge.skills.directory import search
    from felix.ops.masking import Masker

    try:
        found = search(Masker(Home.locate())(problem)[:200], DISCOVERED)
    except FelixError as error:
        found = []
        click.echo(f"No skills were discovered. {error}", err=True)
    # The directory may name only repositories on GitHub, and no path or other host.
    for name in (f"{each.source}@{each.name}" for each in found if sources.SLUG.fullmatch(each.source)):
        try:
            told = "would be added" if dry_run else _state(sources.add(_library(), name)[0]) or "added"
        except (FelixError, OSError) as error:
            told = f"not added. {error}"
        click.echo(plain(f"{name}: {told}"), err=True)
    if not dry_run:
        click.echo(_index()["note"], err=True)


def _library() -> Library:
    from felix.home.paths import Home
    from felix.knowledge.skills.library import Library

    return Library(Home.locate())


def _index() -> dict[str, Any]:
    try:
        embedded = _library().index()
    except (FelixError, OSError) as error:
        return {"ok": False, "embedded": 0, "note": f"{error} Skills are found by keywords alone."}
    return {"ok": True, "embedded": embedded, "note": f"Indexed {count(embedded, 'skill')}."}


def _state(skill: Skill) -> str:
    return f"quarantined. {skill.quarantined}" if skill.quarantined else ""


def _show(found: list[Skill], as_json: bool, if_none: str = "") -> None:
    rows = [
        (
            each.name,
            each.source + (f" at {each.commit[:7]}" if each.commit else ""),
            _state(each) or " ".join(each.description.split())[:70],
        )
        for each in found
    ]
    listed = [{name: value for name, value in asdict(each).items() if name != "body"} for each in found]
    show(listed, as_json, lambda _: table(("NAME", "FROM", "ABOUT"), rows) if rows else if_none)
