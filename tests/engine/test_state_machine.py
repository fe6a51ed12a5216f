"""Random commands against the real engine. A run waits in its setup until let go, so needs no model."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from felix.domain.errors import FelixError
from tests.support.world import World

COLUMNS = ["backlog", "todo", "in_progress", "dev_complete", "in_review", "done", "blocked"]
LEGAL_FOR_USERS = {"backlog", "todo", "in_progress", "done"}
WAITS = 'until rm "$HOME/go" 2> /dev/null; do sleep 0.02; done; exit 1'


class Board(RuleBasedStateMachine):
    tickets = Bundle("tickets")

    def __init__(self):
        super().__init__()
        self.world = World(Path(tempfile.mkdtemp(dir=os.environ["SCRATCH"])).resolve())
        os.environ.update(self.world.environment)
        self.world.project(setup=WAITS)
        self.titles, self.columns = {}, {}
        self.start()

    def start(self):
        self.world.start_engine()
        snapshot = self.world.call("snapshot")
        self.epoch, self.number = snapshot["epoch"], snapshot["number"]
        self.cards = {card["id"]: card for card in snapshot["cards"]}

    def teardown(self):
        self.world.close()

    @initialize(target=tickets)
    def five_tickets_are_started(self):
        return multiple(*(self.move(self.add("first"), "in_progress", None) for _ in range(5)))

    @rule(target=tickets, title=st.text("abc", min_size=1, max_size=3))
    def add(self, title):
        ticket = self.world.call("add_ticket", title=title)["id"]
        self.titles[ticket], self.columns[ticket] = title, "backlog"
        return ticket

    @rule(
        target=tickets,
        ticket=tickets,
        column=st.sampled_from(COLUMNS + ["in_progress"] * 3),
        before=st.none() | tickets,
    )
    def move(self, ticket, column, before):
        try:
            self.world.call("move_ticket", id=ticket, column=column, before=before)
        except FelixError:
            assert column not in LEGAL_FOR_USERS
        else:
            self.columns[ticket] = column
        return ticket

    @rule(
        ticket=tickets,
        command=st.sampled_from(["cancel_ticket", "pause_ticket", "resume_ticket", "restart_ticket"]),
    )
    def steer(self, ticket, command):
        with suppress(FelixError):
            self.columns[ticket] = self.world.call(command, id=ticket)["column"]

    @rule(ticket=tickets, title=st.text("xyz", min_size=1, max_size=3))
    def edit(self, ticket, title):
        with suppress(FelixError):
            self.titles[ticket] = self.world.call("edit_ticket", id=ticket, title=title)["title"]

    @rule(ticket=tickets)
    def let_a_run_end(self, ticket):
        with suppress(FileNotFoundError):
            (self.world.home.workspace / f"calc/private/{ticket}/home/go").touch()
        self.world.call("watch", epoch=self.epoch, after=self.number, timeout=0.3)

    @rule()
    def restart_felix(self):
        self.world.connection.close()
        self.start()

    @invariant()
    def at_every_change_three_run_at_most_and_moves_are_legal(self):
        changes = self.world.call("watch", epoch=self.epoch, after=self.number, timeout=0)
        self.number += len(changes)
        for card in (card for change in changes for card in change.get("cards", ())):
            old, self.cards[card["id"]] = self.cards.get(card["id"], card), card
            if card["column"] != old["column"] and card["column"] not in LEGAL_FOR_USERS:
                assert (old["activity"], card["column"]) == ("running", "blocked")
            assert (card["activity"] is not None) == (card["column"] == "in_progress")
            assert sum(each["activity"] == "running" for each in self.cards.values()) <= 3

    @invariant()
    def a_ticket_has_one_run_at_a_time(self):
        for ticket in self.titles:
            kinds = "".join(
                "(" if event["kind"] == "stage" else ")"
                for event in self.world.events(ticket, "stage", "blocked", "stopped")
            )
            assert "((" not in kinds

    @invariant()
    def no_acknowledged_write_is_lost(self):
        stored = self.world.call("list_tickets")
        assert {ticket["id"]: ticket["title"] for ticket in stored} == self.titles
        for ticket in stored:
            told = self.columns[ticket["id"]]
            assert ticket["column"] == told or (told, ticket["column"]) == ("in_progress", "blocked")
            assert ticket["blocked_kind"] in (None, "setup"), ticket["blocked_reason"]


@pytest.mark.slow
def test_random_commands_keep_the_boards_promises(tmp_path):
    os.environ["SCRATCH"] = str(tmp_path)
    run_state_machine_as_test(Board, settings=settings(max_examples=10, stateful_step_count=25))
