"""What a run may ask of the board while it works."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from felix.domain.projects import Project
from felix.domain.review import Comment
from felix.domain.stops import Waits
from felix.domain.text import some
from felix.domain.tickets import Ticket, overlap
from felix.engine import racing
from felix.engine.commands.projects import save_project
from felix.engine.review.comments import changing_comments
from felix.engine.steering import progress_of
from felix.pipeline.progress import Progress
from felix.pipeline.repository_files import SharedConfig

if TYPE_CHECKING:
    from felix.engine.engine import Engine


class TicketDesk:
    def __init__(self, engine: Engine, ticket: Ticket) -> None:
        self._engine = engine
        self._id, self._project = ticket.id, ticket.project
        self._attached_to = ticket.parent if ticket.entry and ticket.parent else ticket.id

    def ticket(self, ticket_id: int) -> Ticket:
        return self._engine.store.tickets.get(ticket_id)

    def edit(self, **fields: Any) -> None:
        with self._engine.board.editing(self._id, "felix") as ticket:
            for name, value in fields.items():
                setattr(ticket, name, value)

    def titles(self) -> dict[int, str]:
        return self._engine.store.tickets.titles(self._project)

    def attachment(self, name: str) -> bytes:
        return self._engine.store.attachments.get(self._attached_to, name)

    def progress_of(self, ticket_id: int) -> Progress:
        return progress_of(self._engine, self.ticket(ticket_id))

    def has_guidance(self) -> bool:
        return self._id in self._engine.guided

    def share(self, config: SharedConfig) -> Project:
        with self._engine.board.lock:
            stored = self._engine.store.projects.get(self._project)
            if (project := config.applied_to(stored)) != stored:
                save_project(self._engine, project)
        return project

    def claim_files(self, paths: list[str], *, anyway: bool) -> None:
        """A ticket that waits holds nothing, so no two can wait for each other."""
        engine = self._engine
        with engine.board.editing(self._id, "felix") as ticket:
            shared = {
                other.id: overlap(paths, other.touches)
                for other in engine.scheduler.holders(engine.store.tickets.active())
                if other.project == ticket.project and not (ticket.touches or anyway)
            }
            if others := [other for other, found in shared.items() if found]:
                files = some(sorted({path for found in shared.values() for path in found}), 4)
                names, verb = some([f"#{other}" for other in others]), "is" if len(others) == 1 else "are"
                raise Waits(f"Waits for {names}, which {verb} changing {files}.", others)
            ticket.touches = paths

    def answer_on_board(self, answer: Comment) -> None:
        engine = self._engine
        with engine.board.editing(self._id, "felix") as ticket, changing_comments(engine, ticket) as comments:
            comments.setdefault(answer.id, answer)

    def together(self) -> AbstractContextManager[None]:
        return self._engine.board.changing()

    def enter(self, models: list[str], checkpoint_for: Callable[[Ticket], Progress]) -> list[int]:
        return racing.enter(self._engine, self.ticket(self._id), models, checkpoint_for)

    def field(self, entrants: list[int], replies: list[str], *, also_blocked: bool) -> None:
        racing.field(self._engine, entrants, replies, also_blocked=also_blocked)

    def dismiss_entrants(self, entrants: list[int], winner: int | None) -> None:
        racing.dismiss(self._engine, self._id, entrants, winner)
