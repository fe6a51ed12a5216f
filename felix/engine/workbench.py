"""The terminals and dev servers that people have open in worktrees. They end with the engine."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from felix.engine.dev_server import DevServer
    from felix.sandbox.terminal import Terminal


class OpenTerminal(NamedTuple):
    terminal: Terminal
    person: str
    is_sandboxed: bool


class Workbench:
    def __init__(self) -> None:
        self.terminals: dict[int, OpenTerminal] = {}
        self.dev_servers: dict[int, DevServer] = {}

    def close_terminal(self, ticket_id: int) -> None:
        if found := self.terminals.pop(ticket_id, None):
            found.terminal.close()

    def close_terminals_of(self, person: str) -> None:
        for ticket_id, found in list(self.terminals.items()):
            if found.person == person:
                self.close_terminal(ticket_id)

    def stop_dev_server(self, ticket_id: int) -> None:
        """Returns once it has ended and been cleared up after, whoever stopped it."""
        if server := self.dev_servers.get(ticket_id):
            server.stop()

    def clear(self, ticket_id: int) -> None:
        self.close_terminal(ticket_id)
        self.stop_dev_server(ticket_id)

    def close(self) -> None:
        for ticket_id in {*self.terminals, *self.dev_servers}:
            self.clear(ticket_id)
