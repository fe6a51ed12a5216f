"""Write the generated parts of the docs from the command line's own definitions. A test checks for drift."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import BaseModel

from felix.cli.main import felix
from felix.domain.projects import Grants, Policy
from felix.domain.settings import Settings

DOCS = Path(__file__).resolve().parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- /generated -->)", re.DOTALL)


def commands(group: click.Group, path: str) -> Iterator[tuple[str, click.Command]]:
    for name, command in sorted(group.commands.items()):
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        elif not command.hidden:
            yield f"{path} {name}", command


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def option_cells(command: click.Command) -> dict[click.Option, tuple[str, str]]:
    options = (each for each in command.params if isinstance(each, click.Option) and each.name != "as_json")
    records = {each: each.get_help_record(click.Context(command)) for each in options}
    return {each: (f"`{record[0]}`", record[1]) for each, record in records.items() if record}


def command_reference() -> str:
    known = dict(commands(felix, "felix"))
    sections: list[str] = []
    for path, command in known.items():
        options = list(option_cells(command).values())
        # `edit` shares most of its options with `add`, which comes before it.
        first = path.removesuffix("edit") + "add"
        shared = [each for each in options if first in known and each in option_cells(known[first]).values()]
        sections += [f"### `{' '.join([path, *command.collect_usage_pieces(click.Context(command))[1:]])}`"]
        sections += [" ".join((command.help or "").split())]
        if own := [row(*each) for each in options if each not in shared]:
            sections += ["\n".join([row("Option", "Meaning"), "|---|---|", *own])]
        if shared:
            names = ", ".join(f"`{name.strip('`').split()[0].rstrip(',')}`" for name, _ in shared)
            sections += [f"It also takes {names}, as `{first}` does."]
    return "\n\n".join(sections)


def settings_table(model: type[BaseModel], path: str, *, unlisted: tuple[str, ...] = ()) -> str:
    """Fails for a setting that has no option."""
    cells, defaults = option_cells(dict(commands(felix, "felix"))[path]), model().model_dump()
    options = {option.name: each for option, each in cells.items()}
    rows = (
        row(
            f"`{name}`",
            options[name][0],
            shown(default),
            re.sub(r" *(Default: \w+\.|\[x>.*\])", "", options[name][1]),
        )
        for name, default in defaults.items()
        if name not in unlisted
    )
    return "\n".join([row("Name", "Option", "Default", "Meaning"), "|---|---|---|---|", *rows])


def shown(default: object) -> str:
    match default:
        case bool():
            return "on" if default else "off"
        case int() | float():
            return f"{default:,.0f}"
    return f"`{default}`" if default else "none"


def pages() -> dict[Path, str]:
    parts = {
        "commands": command_reference(),
        "settings": settings_table(Settings, "felix settings", unlisted=("demo",)),
        "policy": settings_table(Policy, "felix project edit"),
        "grants": settings_table(Grants, "felix project edit"),
    }
    return {
        page: GENERATED.sub(
            lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", page.read_text(encoding="utf-8")
        )
        for page in DOCS.glob("*.md")
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
