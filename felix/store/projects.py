from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.domain.text import some
from felix.store.database import Database


class Projects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Project]:
        return self._database.models(Project, "projects", "true ORDER BY created_at")

    def find(self, name: str) -> Project | None:
        return next((each for each in self.all() if each.name.casefold() == name.strip().casefold()), None)

    def get(self, name: str | None) -> Project:
        """The named project, or the only one."""
        if name is not None and (project := self.find(name)):
            return project
        projects = self.all()
        if name is None and len(projects) == 1:
            return projects[0]
        if projects:
            options = f"The projects are: {some([each.name for each in projects], 20)}."
        else:
            options = "Add a project first: felix project add NAME URL_OR_PATH"
        problem = (
            "Say which project, with --project or the API's `project`."
            if name is None
            else f"There is no project named {name!r}."
        )
        raise FelixError(f"{problem} {options}")

    def save(self, project: Project) -> None:
        self._database.insert("projects", [project], replace=True)

    def remove(self, name: str) -> None:
        self._database.execute("DELETE FROM projects WHERE name = ?", name)
