"""Made-up runs, so that the demo's charts have something to show. No agent did any of this."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from felix.domain.columns import Column, Kind
from felix.domain.events import Event, EventKind
from felix.domain.projects import Project
from felix.domain.review import Comment, Origin, PullState, Review
from felix.domain.runs import Run, RunStatus
from felix.domain.spending import Usage
from felix.domain.stops import BlockKind
from felix.domain.tickets import Entry, Proof, Purpose, Ticket
from felix.store.store import Store

PROJECT = "synthetic history"
HOUR, DAY = 3600, 86_400
# Each with its price against the others, and how often it passes a cycle.
MODELS = {"synthetic-large": (2.4, 0.8), "synthetic-medium": (1.0, 0.66), "synthetic-small": (0.35, 0.45)}
UNPRICED = "synthetic-unpriced"  # It runs only in races.
RACE_EVERY = 12
PARTS = ("cart", "checkout", "invoice", "search", "shipping", "tax", "coupons", "accounts")
VERBS = ("Fix rounding in", "Validate input to", "Speed up", "Handle an empty", "Log errors from")
FLAKY = (
    "tests/test_search.py::test_index_is_fresh",
    "tests/test_checkout.py::test_timeout",
    "tests/test_tax.py::test_midnight",
)
TEST_COMMAND = "python -m pytest -q"


class _Story:
    """One ticket's life, told in the events that a real run would log."""

    def __init__(self, chance: random.Random, ticket_id: int, run_id: int, now: float, busyness: int) -> None:
        self.chance, self.now, self.busyness = chance, now, busyness
        self.part = chance.choice(PARTS)
        self.model = chance.choices(list(MODELS), [3, 5, 2])[0]
        self.ticket = Ticket(
            id=ticket_id,
            project=PROJECT,
            title=f"{chance.choice(VERBS)} {self.part} (synthetic)",
            kind=chance.choices(list(Kind), [8, 1, 1])[0],
            position=ticket_id,
            run_id=run_id,
            created_at=now,
        )
        self.run = Run(id=run_id, ticket_id=ticket_id)
        self.events: list[Event] = []
        self.comments: list[Comment] = []
        self.moves = [
            {"ticket_id": ticket_id, "at": now, "source": None, "target": "backlog", "actor": "owner"}
        ]

    def tell(self, entrants: Sequence[_Story] = ()) -> None:
        chance, ticket = self.chance, self.ticket
        self._wait(2 * DAY)
        self._move(Column.TODO)
        self._wait(DAY)
        self._start(Column.IN_PROGRESS)
        self.run.started_at = self.now
        self._stage("prepare")
        self._check("base", {})
        self._turn("explore")
        if chance.random() < 0.1 and not self._block(
            chance.choice([BlockKind.QUESTION] * 3 + [BlockKind.SETUP, BlockKind.CAP])
        ):
            return
        if is_planned := chance.random() < 0.35:
            self._turn("plan")
        own = f"tests/test_{self.part}.py::test_ticket_{ticket.id}"
        if ticket.kind is Kind.CHANGE:
            self._turn("write-tests", edits=f"tests/test_{self.part}.py")
            self._check("old", {own: "failed"})
        if entrants:
            self._race(entrants, own)
        if not self._cycles("implement", own, MODELS[self.model][1] + 0.1 * is_planned):
            return
        number = 0
        while chance.random() < 0.35:
            self._revise(number := number + 1)
            if not self._cycles("revise", own, 0.9):
                return
        self._wait(3 * HOUR)
        ticket.cancelled = chance.random() < 0.08
        if not ticket.cancelled:
            self._log(EventKind.MERGED, "Merged into main.")
            ticket.review = Review(state=PullState.MERGED, base="main", proven="0" * 40, head="0" * 40)
            ticket.proof = Proof.PROVEN if ticket.kind is Kind.CHANGE else None
            self.run.status = RunStatus.MERGED
        self._move(Column.DONE)

    def _race(self, entrants: Sequence[_Story], own: str) -> None:
        self._stage("race")
        passed = {}
        for entrant, model in zip(
            entrants, self.chance.sample([*MODELS, UNPRICED], len(entrants)), strict=True
        ):
            entrant.now = entrant.run.started_at = self.now
            entrant.model, entrant.moves, entrant.ticket.cycle = model, [], 1
            entrant._turn("implement", edits=f"shop/{self.part}.py")
            passed[entrant] = self.chance.random() < MODELS.get(model, (0, 0.7))[1]
            entrant._check("new", {own: "passed" if passed[entrant] else "failed"})
        winner = min(entrants, key=lambda each: (not passed[each], each.model == UNPRICED, each.run.cost_usd))
        for each in entrants:
            entry = Entry(model=each.model, race_run=self.run.id, passed=passed[each], won=each is winner)
            own_fields = {"entry": entry, "parent": self.ticket.id, "title": self.ticket.title}
            each.ticket = each.ticket.model_copy(
                update={"purpose": Purpose.ENTRY, "shelf": "race", **own_fields}
            )
        self.now = max(each.now for each in entrants)
        self.ticket.cost_usd += sum(each.ticket.cost_usd for each in entrants)
        self.ticket.unpriced_tokens += sum(each.ticket.unpriced_tokens for each in entrants)

    def _cycles(self, stage: str, own: str, odds: float) -> bool:
        self.ticket.cycle, is_green = 0, False
        while not is_green:
            self.ticket.cycle += 1
            self._turn(stage, edits=f"shop/{self.part}.py")
            is_green = self.chance.random() < odds
            flaky = self.chance.choices([None, *FLAKY], [85, 8, 4, 3])[0]
            results = {own: "passed" if is_green else "failed"}
            for outcome in ("failed", "passed") if flaky else (None,):
                self._check("new", results | ({flaky: outcome} if flaky and outcome else {}))
            self._log(EventKind.VERDICT, "Green." if is_green else "Not green.", ok=is_green, proof="green")
            if not is_green and self.ticket.cycle % 3 == 0 and not self._block(BlockKind.NOT_GREEN):
                return False
        self._turn("review")
        if self.chance.random() < 0.04 and not self._block(BlockKind.REVIEW):
            return False
        self._stage("publish")
        self._wait(2)
        self._log(EventKind.PUBLISHED, "The branch is pushed.")
        self._move(Column.DEV_COMPLETE)
        return True

    def _revise(self, number: int) -> None:
        self._wait(2 * HOUR)
        for path in self.chance.choices(
            [f"shop/{self.part}.py", "shop/money.py", "shop/api.py"], [3, 2, 1], k=2
        ):
            key = f"board-{len(self.comments)}"
            said = {
                "author": "a made-up reviewer",
                "body": "A synthetic comment.",
                "path": path,
                "taken_in": number,
            }
            self.comments.append(
                Comment(id=key, thread=key, origin=Origin.BOARD, at=self.now, run_id=self.run.id, **said)
            )
        self._log(
            EventKind.REVISION, f"Revision {number}: 2 comments to address.", number=number, cause="comments"
        )
        self._start(Column.IN_REVIEW)

    def _block(self, kind: BlockKind) -> bool:
        """True if a person lets the run go on."""
        self._log(EventKind.BLOCKED, "A synthetic reason.", blocked_kind=kind, way_on="")
        self._move(Column.BLOCKED)
        self._wait(2 * HOUR)
        self.ticket.cancelled = self.chance.random() < 0.45
        if self.ticket.cancelled:
            self._move(Column.DONE)
        else:
            self._start(Column.IN_PROGRESS)
        return not self.ticket.cancelled

    def _turn(self, stage: str, edits: str | None = None) -> None:
        chance, began = self.chance, self.now
        self._stage(stage)
        self._log(EventKind.PROMPT, f"Stage: {stage}\n\nA synthetic prompt.")
        is_stuck = stage == "implement" and chance.random() < 0.04
        steps: list[Callable[[], None]] = [
            lambda: self._log(
                EventKind.READ, f"shop/{chance.choice(PARTS)}_{chance.randrange(20 * self.busyness)}.py"
            ),
            lambda: self._log(EventKind.SEARCH, self.part, tool=chance.choice(["Grep", "Grep", "Glob"])),
            lambda: self._command(
                f"{TEST_COMMAND} -k {chance.randrange(999)}", "agent", chance.random() > 0.2
            ),
            lambda: self._log(
                EventKind.TOOL_ERROR, "A synthetic error.", tool=chance.choice(["Edit", "Read"])
            ),
        ]
        for step in chance.choices(steps, [12, 6, 6, 0.6], k=chance.randint(2, 6) * self.busyness):
            self._wait(12)
            step()
        for _ in range(chance.randint(5, 12) * is_stuck):
            self._wait(12)
            self._log(EventKind.READ, f"shop/{self.part}.py")
            self._command("make build", "agent", ok=False)
        if edits:
            self._log(EventKind.EDIT, edits, tool="Edit", patch="-before\n+after", added=1, removed=1)
        size = chance.lognormvariate(0, 0.4) * (2 if edits else 1) * (7 if is_stuck else 1)
        cost = round(0.12 * size * MODELS[self.model][0], 4) if self.model in MODELS else None
        tokens = {
            "input": 1500,
            "output": 1800,
            "cache_read": chance.uniform(20_000, 60_000),
            "cache_write": 9000,
        }
        usage = Usage(
            cost, self.model, **{f"{name}_tokens": int(number * size) for name, number in tokens.items()}
        )
        self._log(EventKind.COST, str(usage), seconds=self.now - began, **asdict(usage))
        for payer in (self.ticket, self.run):
            payer.cost_usd = round(payer.cost_usd + (cost or 0), 6)
            payer.unpriced_tokens += usage.unpriced_tokens

    def _check(self, code: str, tests: dict[str, str]) -> None:
        ok = "failed" not in tests.values()
        self._command(TEST_COMMAND, "felix", ok, typical_seconds=25)
        tree = f"{code}-{self.ticket.stage}-{self.ticket.cycle}-{len(self.comments)}"
        text = f"On the {code} code: {'passed' if ok else 'failed'}"
        self._log(EventKind.CHECK, text, check=TEST_COMMAND, ok=ok, code=code, tree=tree, tests=tests)

    def _command(self, command: str, by: str, ok: bool, typical_seconds: float = 5) -> None:
        self._log(EventKind.COMMAND, command, by=by)
        seconds = self._wait(typical_seconds)
        self._log(EventKind.OUTPUT, "Synthetic output.\n")
        self._log(
            EventKind.EXIT, "exited with status 1" * (not ok), ok=ok, seconds=seconds, by=by, command=command
        )

    def _start(self, column: Column) -> None:
        self._move(column)
        queued_at = self.now
        self._wait(120)
        self._log(EventKind.STARTED, "Started.", queued_at=queued_at)
        if self.chance.random() < 0.05:
            self._log(EventKind.PAUSED, "A synthetic rate limit.", until=self.now + 600)
            self.now += 600
            self._log(EventKind.STARTED, "Started.", queued_at=queued_at)

    def _stage(self, stage: str) -> None:
        self._wait(0.3)
        self.ticket.stage = stage
        self._log(EventKind.STAGE, stage)

    def _move(self, column: Column) -> None:
        self.moves.append({**self.moves[0], "at": self.now, "source": self.ticket.column, "target": column})
        self.ticket.column = column

    def _wait(self, typical_seconds: float) -> float:
        self.now += (seconds := round(typical_seconds * self.chance.uniform(0.1, 1.9), 2))
        return seconds

    def _log(self, kind: EventKind, text: str, /, **data: Any) -> None:
        ticket = self.ticket
        self.events.append(
            Event(
                id=0,
                ticket_id=ticket.id,
                run_id=ticket.run_id,
                at=self.now,
                stage=ticket.stage,
                cycle=ticket.cycle,
                kind=kind,
                text=text,
                data=data,
            )
        )


def add_synthetic_past(store: Store, tickets: int = 120, *, seed: int = 7, busyness: int = 1) -> None:
    """Seven weeks of finished tickets, in a project of their own. `busyness` multiplies their tool calls."""
    chance, now = random.Random(seed), time.time()
    with store.database.transaction():
        first_ticket, first_run = store.tickets.next_id(), store.runs.next_id()
        starts = sorted(now - chance.uniform(8, 56) * DAY for _ in range(tickets))
        stories = [
            _Story(chance, first_ticket + n, first_run + n, at, busyness) for n, at in enumerate(starts)
        ]
        for place, story in enumerate(stories):
            if not story.events:  # Or else it has been told, as an entrant.
                story.tell(stories[place + 1 : place + 3] if place % RACE_EVERY == 9 else ())
            story.ticket.stage, story.run.ended_at = None, story.now
        events = [event for story in stories for event in story.events]
        for number, event in enumerate(events, start=store.events.last_id() + 1):
            event["id"] = number
        store.projects.save(
            Project(
                name=PROJECT, source="made up", local=False, remote="", directory="synthetic", branch="main"
            )
        )
        store.database.insert("tickets", [story.ticket for story in stories])
        store.database.insert("runs", [story.run for story in stories])
        store.database.insert("moves", [move for story in stories for move in story.moves])
        store.comments.save([comment for story in stories for comment in story.comments])
        store.events.append(events)
