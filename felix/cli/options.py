"""Arguments and options that several commands take."""

import re
from typing import Any

import click

from felix.domain.columns import Column, Kind, Priority


class ColumnName(click.Choice[str]):
    """Takes `In Progress` and `in-progress` as well as `in_progress`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = re.sub(r"[\s-]+", "_", value.strip().lower())
        return super().convert("todo" if name == "to_do" else name, param, ctx)


def number(text: str) -> int:
    """Takes `#7`, as cards show it, as well as `7`."""
    return int(text.removeprefix("#"))


COLUMN = ColumnName([column.value for column in Column])
KIND = click.Choice([kind.value for kind in Kind], case_sensitive=False)
PRIORITY = click.Choice([priority.value for priority in Priority], case_sensitive=False)
id_argument = click.argument("ticket_id", metavar="ID", type=number)
autopilot_option = click.option(
    "--autopilot/--no-autopilot",
    default=None,
    help="Pass its gates without asking. Default: as the project does.",
)
criteria_option = click.option(
    "-c", "--criterion", "criteria", multiple=True, help="Repeat for each criterion."
)


project_option = click.option("--project", help="Needed when there are several.")
