import functools
import inspect
import logging
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails, to_jsonable_python

from felix.domain.errors import FelixError
from felix.domain.stops import Interrupted
from felix.engine.commands import (
    backups,
    demo,
    history,
    intake,
    lessons,
    moves,
    planning,
    projects,
    review,
    settings,
    tickets,
    watching,
)

if TYPE_CHECKING:
    from felix.engine.engine import Engine

_HANDLERS: tuple[Callable[..., object], ...] = (
    *(tickets.add_ticket, tickets.edit_ticket, tickets.list_tickets, tickets.show_ticket, tickets.show_run),
    *(moves.move_ticket, moves.start_ticket, moves.pause_ticket, moves.cancel_ticket),
    *(moves.resume_ticket, moves.restart_ticket, moves.publish_draft, moves.guide_ticket),
    *(review.revise_ticket, review.drop_revision, review.check_pulls, review.merge_ticket),
    *(review.pull_proposal, review.open_pull, review.show_diff, review.show_file_diff),
    *(review.list_comments, review.add_comment, review.decide_comment),
    *(lessons.list_lessons, lessons.add_lesson, lessons.edit_lesson, lessons.delete_lesson),
    lessons.export_lessons,
    *(tickets.choose_for_ticket, planning.approve_ticket, planning.add_goal, planning.suggest_tickets),
    *(planning.set_dependencies, planning.set_chain, planning.start_tickets, projects.list_commands),
    *(intake.import_file, intake.import_issues, intake.attach_file, intake.detach_file),
    intake.show_attachment,
    *(
        projects.add_project,
        projects.try_project,
        projects.edit_project,
        projects.list_projects,
        projects.show_project,
        projects.remove_project,
    ),
    *(settings.status, settings.set_key, settings.forget_key, settings.list_models, settings.edit_settings),
    *(watching.snapshot, watching.watch, watching.events, watching.count_events, history.query_history),
    *(backups.backup, backups.restore, demo.start_demo),
)
COMMANDS = {handler.__name__: handler for handler in _HANDLERS}

logger = logging.getLogger(__name__)


def dispatch(engine: "Engine", name: str, arguments: Mapping[str, Any]) -> Any:
    """Validate, run, and return plain JSON data."""
    if name not in COMMANDS:
        raise FelixError(f"There is no command named {name!r}.")
    try:
        valid = _arguments_of(name).model_validate(arguments)
    except ValidationError as error:
        raise FelixError(" ".join(map(_explain, error.errors()[:3]))) from None
    try:
        return to_jsonable_python(COMMANDS[name](engine, **dict(valid)))
    except (FelixError, OSError):
        raise
    except Exception as error:
        if isinstance(error, Interrupted) or engine.closing.is_set():
            raise FelixError("Felix is shutting down.") from error
        logger.exception("The command %s met a fault", name)
        raise FelixError(f"Felix met a fault of its own: {type(error).__name__}: {error}") from error


@functools.cache
def _arguments_of(name: str) -> type[BaseModel]:
    _engine, *parameters = inspect.signature(COMMANDS[name]).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in parameters
    }
    return cast(type[BaseModel], create_model(name, __config__=ConfigDict(extra="forbid"), **fields))


def _explain(error: ErrorDetails) -> str:
    """Never echoes the input, which may be a key."""
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, error['loc']))}: {error['msg']}."
