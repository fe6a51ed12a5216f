"""The live cell beside a session's stream: its stages, cost and files, worked out in Polars."""

from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import marimo

from felix.client.connection import Connection

if TYPE_CHECKING:
    from felix.history.session import SessionFrames

SHOWN_FILES = 200
_TEMPLATE = jinja2.Template(
    Path(__file__).with_name("panel.html").read_text(encoding="utf-8"), autoescape=True
)


class SessionPanel:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._frames: SessionFrames | None = None

    def draw(self, ticket_id: int | None) -> marimo.Html | None:
        if ticket_id is None:
            return None
        # Polars is imported only now, so that the board opens without it.
        from felix.history import session

        self._frames = self._frames or session.SessionFrames(self._connection)
        events = self._frames.pull(ticket_id)
        stages, files = session.stages(events), session.files(events)
        return marimo.Html(
            _TEMPLATE.render(
                totals=session.totals(events),
                stages=stages.to_dicts(),
                seconds=stages["seconds"].sum(),
                longest=stages["seconds"].max() or 1,
                files=files.head(SHOWN_FILES).to_dicts(),
                more_files=max(0, len(files) - SHOWN_FILES),
            )
        )
