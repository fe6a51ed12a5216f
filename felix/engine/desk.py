"""What a run may ask of the board while it works."""

from typing import TYPE_CHECKING, Any

from felix.domain.projects import Project
from felix.domain.review import Comment
from felix.domain.stops import Collides
from felix.domain.text import some
from felix.domain.tickets import Ticket, overlap
from felix.engine.commands.projects import save_project
from felix.engine.review.comments import changing_comments
from felix.engine.steering import progress_of
from felix.pipeline.repository_files import SharedConfig

if TYPE_CHECKING:
    from felix.engine.engine import Engine


class TicketDesk:
    def __init__(self, engine: "Engine", ticket: Ticket) -> None:
        self._engine = engine
        self._id, self._project = ticket.id, ticket.project

    def ticket(self, ticket_id: int) -> Ticket:
        return self._engine.store.tickets.get(ticket_id)

    def edit(self, **fields: Any) -> None:
        with self._engine.board.editing(self._id, "felix") as ticket:
            for name, value in fields.items():
                setattr(ticket, name, value)

    def titles(self) -> dict[int, str]:
        return self._engine.store.tickets.titles(self._project)

    def attachment(self, name: str) -> bytes:
        return self._engine.store.attachments.get(self._id, name)

    def conversation_of(self, ticket_id: int) -> str | None:
        return progress_of(self._engine, self.ticket(ticket_id)).worker.conversation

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
                raise Collides(f"Waits for {names}, which {verb} changing {files}.", others)
            ticket.touches = paths

    def answer_on_board(self, answer: Comment) -> None:
        engine = self._engine
        with engine.board.editing(self._id, "felix") as ticket, changing_comments(engine, ticket) as comments:
            comments.setdefault(answer.id, answer)
