"""Every command, with the least role that may call it. Every door dispatches here."""

import functools
import inspect
import logging
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import to_jsonable_python

from felix.domain.deeds import Deed
from felix.domain.errors import FelixError
from felix.domain.people import Caller, Role
from felix.domain.stops import Interrupted
from felix.domain.validation import explain_invalid
from felix.engine.acting import Act, current_act
from felix.engine.commands import (
    backups,
    by_hand,
    ci,
    comments,
    demo,
    diffs,
    history,
    intake,
    lessons,
    moves,
    ops,
    organising,
    people,
    planning,
    projects,
    races,
    review,
    settings,
    tickets,
    watching,
)
from felix.store.database import Rows

if TYPE_CHECKING:
    from felix.engine.engine import Engine

Handler = Callable[..., object]

_BY_ROLE: dict[Role, tuple[Handler, ...]] = {
    Role.VIEWER: (
        *(tickets.list_tickets, tickets.show_ticket, tickets.show_run, intake.show_attachment),
        *(history.summarise_run, history.show_timeline, history.make_report),
        *(organising.search_tickets, organising.list_deeds),
        *(diffs.show_diff, diffs.show_file_diff, comments.list_comments, races.show_race),
        *(lessons.list_lessons, lessons.export_lessons, projects.list_projects, projects.show_project),
        *(watching.snapshot, watching.watch, watching.events, watching.count_events),
        *(settings.status, people.show_me, ci.export_run),
    ),
    Role.MEMBER: (
        *(tickets.add_ticket, tickets.edit_ticket, tickets.choose_for_ticket),
        *(moves.move_ticket, moves.move_tickets, moves.start_ticket, moves.pause_ticket, moves.cancel_ticket),
        *(moves.resume_ticket, moves.restart_ticket, moves.publish_draft, moves.guide_ticket),
        *(organising.label_tickets, organising.prioritise_tickets, organising.undo),
        *(organising.archive_tickets, organising.delete_tickets, organising.restore_tickets),
        *(review.revise_ticket, review.drop_revision, review.check_pulls, review.merge_ticket),
        *(review.pull_proposal, review.open_pull, comments.add_comment, comments.decide_comment),
        *(lessons.add_lesson, lessons.edit_lesson, lessons.delete_lesson),
        *(planning.approve_ticket, planning.add_goal, planning.suggest_tickets),
        *(planning.set_dependencies, planning.set_chain, planning.start_tickets, races.pick_winner),
        *(intake.import_file, intake.import_issues, intake.attach_file, intake.detach_file),
        *(by_hand.take_over, by_hand.hand_back, by_hand.start_dev_server, by_hand.stop_dev_server),
        *(by_hand.open_terminal, by_hand.read_terminal, by_hand.write_terminal),
        *(projects.list_commands, projects.try_project, settings.list_models, settings.list_runtimes),
    ),
    Role.ADMIN: (
        *(projects.add_project, projects.edit_project, projects.remove_project),
        *(settings.set_key, settings.forget_key, settings.edit_settings),
        *(people.list_people, people.add_person, people.set_role, people.revoke_person),
        *(history.query_history, history.take_result, by_hand.open_unsandboxed_terminal),
        *(backups.backup, backups.restore, demo.start_demo, ops.record_ops_run),
        *(ci.take_issue, ci.take_pull, ci.leave_checkpoint, ci.tell_of_block, ci.import_run),
    ),
}
_UNDOABLE: set[Handler] = {
    *(moves.move_ticket, moves.move_tickets, moves.cancel_ticket),
    *(organising.label_tickets, organising.prioritise_tickets),
    *(organising.archive_tickets, organising.delete_tickets, organising.restore_tickets),
}
# For the ticket's history. Moves and edits are recorded as they are stored.
_DEEDS: dict[Handler, str] = {
    tickets.choose_for_ticket: "changed how it runs",
    moves.pause_ticket: "paused it",
    moves.cancel_ticket: "cancelled it",
    moves.resume_ticket: "resumed it",
    moves.restart_ticket: "started it over",
    moves.publish_draft: "asked for a draft",
    moves.guide_ticket: "guided its agent",
    races.pick_winner: "picked the winner of its race",
    review.revise_ticket: "asked for a revision",
    review.drop_revision: "dropped its revision",
    review.open_pull: "opened its pull request",
    review.merge_ticket: "merged it",
    comments.add_comment: "commented",
    comments.decide_comment: "decided on a comment",
}


class Command(NamedTuple):
    handler: Handler
    role: Role


COMMANDS = {each.__name__: Command(each, role) for role, handlers in _BY_ROLE.items() for each in handlers}

logger = logging.getLogger(__name__)


def dispatch(engine: Engine, caller: Caller, name: str, arguments: Mapping[str, Any]) -> Any:
    """Check the role, validate, run, and return plain JSON data."""
    if name not in COMMANDS:
        raise FelixError(f"There is no command named {name!r}.")
    handler, role = COMMANDS[name]
    caller.require(role)
    valid = validated(arguments_of(name), arguments)
    outer = current_act.set(act := Act(caller))
    try:
        result = handler(engine, **valid)
        if handler in _UNDOABLE:
            engine.undoing.remember(act)
        if handler in _DEEDS:
            text = "replied to its agent" if valid.get("reply") else _DEEDS[handler]
            engine.store.deeds.add(caller.name, [(valid["id"], Deed(text))])
        return list(result) if isinstance(result, Rows) else to_jsonable_python(result)
    except FelixError, OSError:
        raise
    except Exception as error:
        if isinstance(error, Interrupted) or engine.closing.is_set():
            raise FelixError("Felix is shutting down.") from error
        logger.exception("The command %s met a fault", name)
        raise FelixError(f"Felix met a fault of its own: {type(error).__name__}: {error}") from error
    finally:
        current_act.reset(outer)


@functools.cache
def arguments_of(name: str) -> type[BaseModel]:
    _engine, *parameters = inspect.signature(COMMANDS[name].handler).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in parameters
    }
    return cast(type[BaseModel], create_model(name, __config__=ConfigDict(extra="forbid"), **fields))


def validated(model: type[BaseModel], arguments: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return vars(model.model_validate(arguments))
    except ValidationError as error:
        raise FelixError(" ".join(map(explain_invalid, error.errors()[:3]))) from None
