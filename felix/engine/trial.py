"""Try a project's setup and checks in the real sandbox, as its first ticket would. No model is called."""

from typing import TYPE_CHECKING, Any

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.projects import Project
from felix.domain.stops import Blocked, Paused
from felix.domain.tickets import Ticket
from felix.engine.jobs import make_job
from felix.home.turns import taking_turns
from felix.pipeline.progress import Progress
from felix.pipeline.steps.prepare import branch_from_remote, set_up_and_try

if TYPE_CHECKING:
    from felix.engine.engine import Engine


def run_trial(engine: Engine, project: Project) -> dict[str, Any]:
    checks = []

    def log(kind: EventKind, text: str, /, **data: Any) -> None:
        if kind is EventKind.COMMAND:
            engine.feed.publish("trial", project=project.name, command=engine.redact(text))
        elif kind is EventKind.CHECK:
            checks.append(
                {
                    "label": data["check"],
                    "summary": text.rpartition(": ")[2],
                    "ok": data["ok"],
                    "hint": data["hint"],
                }
            )

    stand_in = Ticket(id=0, project=project.name, title="trial")
    try:
        job = make_job(engine, stand_in, Progress(), engine.closing, log, save=lambda: None)
        with taking_turns(("trial", project.name), engine.closing):
            try:
                branch_from_remote(job)
                set_up_and_try(job, afresh=True)
            finally:
                job.worktree.remove()
    except (Blocked, Paused, FelixError) as stop:
        return {"problem": engine.redact(str(stop)), "checks": checks}
    return {"problem": None, "checks": checks}
