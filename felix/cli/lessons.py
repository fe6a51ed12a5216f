from typing import Any

import click

from felix.cli.options import number, project_option
from felix.cli.output import Json, call, json_option, plain, show

topics_option = click.option(
    "--topics", help="Words and paths that call for it. With none, every ticket gets it."
)
lesson_argument = click.argument("lesson_id", metavar="ID", type=number)


@click.group()
def lesson() -> None:
    """What a project's reviews have taught, which later tickets are given."""


@lesson.command("list")
@project_option
@click.option("--replaced", is_flag=True, help="Also those that a newer lesson has replaced.")
@json_option
def list_lessons(as_json: bool, **given: Any) -> None:
    """List the lessons, with their sources."""
    show(
        call("list_lessons", **given),
        as_json,
        lambda found: "\n".join(map(_describe, found)) or "There are no lessons.",
    )


@lesson.command()
@click.argument("text")
@project_option
@topics_option
@click.option("--pin", "pinned", is_flag=True, help="Give it to every ticket, before any other.")
@json_option
def add(topics: str | None, as_json: bool, **given: Any) -> None:
    """Add a lesson."""
    show(call("add_lesson", topics=topics or "", **given), as_json, _describe)


@lesson.command()
@lesson_argument
@click.option("--text", help="What it says.")
@topics_option
@click.option("--pin/--unpin", "pinned", default=None, help="A pinned lesson is always given.")
@click.option("--restore", is_flag=True, help="Put a replaced lesson back in force.")
@json_option
def edit(lesson_id: int, as_json: bool, **given: Any) -> None:
    """Change, pin or restore a lesson."""
    show(call("edit_lesson", id=lesson_id, **given), as_json, _describe)


@lesson.command()
@lesson_argument
@json_option
def delete(lesson_id: int, as_json: bool) -> None:
    """Delete a lesson."""
    show(call("delete_lesson", id=lesson_id), as_json, lambda gone: plain(f"Deleted: {gone['text']}"))


@lesson.command()
@project_option
@json_option
def export(project: str | None, as_json: bool) -> None:
    """Print the lessons as a section for AGENTS.md."""
    show(call("export_lessons", project=project), as_json, lambda made: plain(made["text"]).rstrip("\n"))


def _describe(shown: Json) -> str:
    sources = (
        each["author"] + (f" on #{each['ticket_id']}" if each["ticket_id"] else "")
        for each in shown["sources"]
    )
    notes = (
        shown["pinned"] and "pinned",
        shown["replaced_by"] and f"replaced by {shown['replaced_by']}",
        shown["topics"] and f"topics: {shown['topics']}",
        f"from {', '.join(dict.fromkeys(sources))}",
    )
    return plain(f"{shown['id']:>3}  {shown['text']}\n     {'; '.join(filter(None, notes))}")
