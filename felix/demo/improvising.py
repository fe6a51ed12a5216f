"""What the demo's model says beyond its scripts, so that gates and revisions can be tried too."""

import re

from felix.demo.model import Request
from felix.demo.script import Reply, report
from felix.demo.tickets import TICKETS

BEYOND = "This is the demo, and its model has no script for this. Run `felix` for real work."
UNCHANGED = "The demo's scripted model cannot act on this, so it has changed no code."


def improvise(request: Request) -> Reply:
    ticket = next((each for each in TICKETS if each.title == request.title), None)
    match request.stage:
        case "spec" if ticket:
            return [report(ticket.description, criteria=ticket.criteria)]
        case "plan" if ticket:
            steps = [*(f"Write a test: {each}" for each in ticket.criteria), "Make those tests pass"]
            return [report("\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1)))]
        case "revise" if ticket and "conflict markers remain" not in request.prompt:
            asked = re.findall(r"^## The comment with id `(.+?)`", request.prompt, re.MULTILINE)
            return [report(UNCHANGED, replies=[{"comment_id": each, "text": UNCHANGED} for each in asked])]
        case "learn":
            return [report("A scripted model draws no lessons.")]
    return [report(BEYOND, blocked=BEYOND)]
