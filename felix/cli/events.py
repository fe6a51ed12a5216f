"""A run's events, as text for a terminal."""

import textwrap

import click

from felix.cli.output import Json, clock, plain

VERBS = {"read": "read", "search": "search", "edit": "edit", "command": "$", "tool_error": "failed:"}
COLOURS = {
    "blocked": "red",
    "published": "green",
    "merged": "green",
    "waiting": "yellow",
    "paused": "yellow",
    "tool_error": "yellow",
    "command": "cyan",
}
UNSHOWN = ("started", "prompt", "cost")


def event_text(event: Json, *, with_ticket: bool = False) -> str | None:
    kind, data, text = event["kind"], event["data"], plain(event["text"]).rstrip("\n")
    if kind in UNSHOWN or (kind == "exit" and data["ok"]):
        return None
    if kind == "stage":
        cycle = f", cycle {event['cycle']}" if text in ("implement", "revise") and event["cycle"] else ""
        text = click.style(f"── {text}{cycle} ({clock(event['at'])})", bold=True)
    elif kind in ("output", "thinking", "exit"):
        text = click.style(textwrap.indent(text, "    "), dim=True)
    else:
        text = f"{VERBS[kind]} {text}" if kind in VERBS else text
        text += f"\n{data['way_on']}" if kind == "blocked" else ""
        text += f" Waiting until {clock(data['until'])}." if kind == "paused" else ""
        verdict = {True: "green", False: "red"}.get(data.get("ok")) if kind == "verdict" else None
        text = click.style(
            textwrap.indent(f"Blocked: {text}" if kind == "blocked" else text, "  "),
            fg=verdict or COLOURS.get(kind),
        )
    return textwrap.indent(text, f"[{event['ticket_id']}] ") if with_ticket else text
