from pathlib import Path

from felix.domain.settings import Settings
from felix.store.attachments import Attachments
from felix.store.comments import Comments
from felix.store.database import Database
from felix.store.deeds import Deeds
from felix.store.events import Events
from felix.store.history.queries import History
from felix.store.lessons import Lessons
from felix.store.projects import Projects
from felix.store.runs import Baselines, Runs
from felix.store.tickets import Tickets


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.projects = Projects(self.database)
        self.tickets = Tickets(self.database)
        self.deeds = Deeds(self.database)
        self.runs = Runs(self.database)
        self.baselines = Baselines(self.database)
        self.attachments = Attachments(self.database)
        self.comments = Comments(self.database)
        self.lessons = Lessons(self.database)
        self.history = History(self.database)
        self.events = Events(self.database)

    def settle(self) -> None:
        with self.database.lock:
            if not self.history.is_busy:
                self.database.settle()

    def settings(self) -> Settings:
        rows = self.database.rows("SELECT * FROM settings")
        return Settings.model_validate({row["name"]: row["value"] for row in rows})

    def save_settings(self, settings: Settings) -> None:
        """Only what was chosen is stored, so that a better default reaches everyone else."""
        chosen = settings.model_dump(exclude_unset=True)
        rows = [{"name": name, "value": value} for name, value in chosen.items()]
        self.database.insert("settings", rows, replace=True)
