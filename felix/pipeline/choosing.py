"""Which runtime and model a stage gets, and whether they are fit to work."""

import threading
from concurrent.futures import Future

from felix.domain.errors import FelixError
from felix.domain.models import Choice
from felix.domain.stops import Blocked, BlockKind
from felix.domain.tickets import Purpose
from felix.pipeline.job import Job

USUAL_STAGES = ("explore", "write-tests", "implement", "review")


def choice_for(job: Job, stage: str) -> Choice:
    """The narrowest choice wins: the ticket's, then the project's, then the board's."""
    ticket, stronger = job.choices, job.settings.stronger_model
    is_retry = stage in ("implement", "revise") and job.progress.cycle > 1
    if stronger and is_retry and ticket.purpose is not Purpose.ENTRY:
        return Choice.of(stronger)
    levels = (ticket, job.project.policy, job.settings)
    by_level = (
        {str(name): model for name, model in each.stage_models.items()}.get(stage) or each.model
        for each in levels
    )
    return Choice.of(next(filter(None, by_level), None))


def check_choices(job: Job) -> None:
    """All that the run will need, so that it does not pay for one stage and then find the next impossible."""
    ticket = job.choices
    stages = USUAL_STAGES if ticket.purpose is Purpose.BUILD else (ticket.purpose.value,)
    wanted = [choice_for(job, stage) for stage in stages if not (ticket.race and stage == "implement")]
    for choice in dict.fromkeys([*wanted, *map(Choice.of, ticket.race)]):
        check_choice(job, choice)


def check_choice(job: Job, choice: Choice) -> None:
    """On a thread of its own, because loading a local model takes longer than a stop may."""
    checked: Future[None] = Future()

    def check() -> None:
        try:
            job.runtime(choice.runtime).check(choice.model)
            checked.set_result(None)
        except Exception as error:
            checked.set_exception(error)

    threading.Thread(target=check, name="felix-model-check", daemon=True).start()
    job.stop.wait_for(checked)
    try:
        checked.result()
    except FelixError as error:
        raise Blocked(BlockKind.MODEL, str(error)) from error
