"""The demo's model. Beyond its scripts it says enough for gates, goals and revisions to be tried."""

import re

from felix.demo.model import Request, ScriptedModel
from felix.demo.proposals import PROPOSED, split_of_goal, suggestion
from felix.demo.script import Failure, Reply, report
from felix.demo.tickets import TICKETS

KNOWN = {ticket.title: ticket for ticket in (*TICKETS, *PROPOSED)}
SECONDS_PER_REPLY = 1.0
BEYOND = "This is the demo, and its model has no script for this. Run `felix` for real work."
UNCHANGED = "The demo's scripted model cannot act on this, so it has changed no code."
UNREAD = "The demo's scripted model cannot review a later change, so only the checks speak for it."


class DemoModel(ScriptedModel):
    def __init__(self) -> None:
        super().__init__(seconds_per_reply=SECONDS_PER_REPLY, improvise=_improvise)
        self.scripts = {title: ticket.script for title, ticket in KNOWN.items()}

    def answer(self, request: Request) -> Reply | Failure:
        """A ticket that is started over gets its script from the start."""
        is_fresh = all(message["role"] != "assistant" for message in request.body["messages"])
        if request.stage == "explore" and is_fresh:
            for stage in self.scripts.get(request.title, ()):
                del self.finished_turns[request.title, stage]
        return super().answer(request)


def _improvise(request: Request) -> Reply:
    ticket = KNOWN.get(request.title)
    match request.stage:
        case "spec" if ticket:
            return [report(ticket.description, criteria=ticket.criteria)]
        case "plan" if ticket:
            steps = [*(f"Write a test: {each}" for each in ticket.criteria), "Make those tests pass"]
            return [report("\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1)))]
        case "revise" if ticket and "conflict markers remain" not in request.prompt:
            asked = re.findall(r"^## The comment with id `(.+?)`", request.prompt, re.MULTILINE)
            return [report(UNCHANGED, replies=[{"comment_id": each, "text": UNCHANGED} for each in asked])]
        case "implement" if ticket:
            return [report(UNCHANGED)]
        case "review" if ticket:
            return [report(UNREAD)]
        case "decompose":
            return split_of_goal()
        case "suggest":
            return suggestion()
        case "learn":
            return [report("A scripted model draws no lessons.")]
    return [report(BEYOND, blocked=BEYOND)]
