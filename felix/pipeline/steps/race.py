"""Several models implement the ticket against the same locked tests, and one's work goes on."""

from felix.domain.events import EventKind
from felix.domain.stops import AwaitsApproval, Blocked, BlockKind, Waits
from felix.domain.text import some, spent
from felix.domain.tickets import Purpose, Ticket
from felix.git.names import branch_name
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import restore_context
from felix.pipeline.job import Job
from felix.pipeline.progress import Agent, Progress, Race, Step

ADOPTED = ("tests", "context", "findings", "pr_title", "pr_description", "lessons_given", "cycle")


def steer_race(job: Job) -> None:
    """A race takes the place of the first implement, and ends if the run is sent elsewhere."""
    progress = job.progress
    if progress.race and not progress.race.outcome and progress.step is not Step.RACE:
        _call_off(job)
    is_first = progress.step is Step.IMPLEMENT and not (progress.cycle or progress.race)
    if is_first and job.ticket.purpose is Purpose.BUILD and job.choices.race:
        progress.go_to(Step.RACE)


def race(job: Job, agents: Agents) -> Step:
    progress = job.progress
    agents.close()
    terms = Race(models=job.choices.race, start=job.worktree.snapshot(), revision=job.ticket.revision)
    if (held := progress.race) and held.pick is None and held.terms != terms.terms:
        _call_off(job)
    if not progress.race and not terms.models:
        return Step.IMPLEMENT
    held = progress.race or _begin(job, terms)
    if held.pick is not None:
        return _adopt(job, held, job.desk.ticket(held.pick), "as a person picked it")

    with job.desk.together():
        job.desk.field(held.entrants, progress.replies[held.replies_told :], also_blocked=held.was_lost)
        held.replies_told, held.was_lost = len(progress.replies), False
        job.store_progress()
    entrants = _count_spending(job, held)
    if going := [each for each in entrants if each.activity]:
        raise Waits(f"Racing: {some([_model(each) for each in going])}.", [each.id for each in going])
    if not (passed := [each for each in entrants if each.entry and each.entry.passed]):
        held.was_lost = True
        reasons = (f"- {_model(each)}: {each.blocked_reason}" for each in entrants)
        raise Blocked(BlockKind.RACE, "\n".join(["No model passed the checks and the review.", *reasons]))
    if not (job.choices.takes_cheapest or job.is_on_autopilot):
        raise AwaitsApproval
    return _adopt(job, held, *_cheapest(job, passed))


def _cheapest(job: Job, passed: list[Ticket]) -> tuple[Ticket, str]:
    """An unknown cost cannot be shown to be lower, so it comes after every known one."""
    winner = min(
        passed, key=lambda each: (each.unpriced_tokens, each.cost_usd, job.desk.progress_of(each.id).seconds)
    )
    if len(passed) == 1:
        return winner, "as the only one to pass"
    if winner.unpriced_tokens:
        return winner, "for using the fewest tokens, as no cost is known"
    is_sure = not any(each.unpriced_tokens for each in passed)
    return winner, "as the cheapest to pass" + " of those whose cost is known" * (not is_sure)


def _begin(job: Job, held: Race) -> Race:
    progress = job.progress
    job.work.tree = held.start
    job.save()
    left = 1 - (progress.cost_usd - progress.cap_counts_from) / job.settings.ticket_cap_usd

    def checkpoint_for(entrant: Ticket) -> Progress:
        own = progress.model_copy(deep=True, update={"is_entry": True, "worker": Agent(), "seconds": 0})
        own.cost_by_stage, own.unpriced_tokens, own.race_tokens = {}, 0, 0
        own.cap_counts_from = own.token_cap_counts_from = 0
        own.share_of_cap = (left if left > 0 else 1) / len(held.models)
        assert own.work is not None
        own.work.branch = branch_name(entrant.id, entrant.title)
        own.go_to(Step.IMPLEMENT)
        return own

    with job.desk.together():
        held.entrants, held.replies_told = job.desk.enter(held.models, checkpoint_for), len(progress.replies)
        progress.race = held
        job.store_progress()
    names = (f"{model} as #{entrant}" for model, entrant in zip(held.models, held.entrants, strict=True))
    job.log(EventKind.NOTE, f"The race begins: {', '.join(names)}.")
    return held


def _call_off(job: Job) -> None:
    assert job.progress.race is not None
    job.desk.dismiss_entrants(job.progress.race.entrants, winner=None)
    _count_spending(job, job.progress.race)
    job.progress.race = None
    job.log(EventKind.NOTE, "The race is called off, as what it began from has changed. Its work is saved.")
    job.save()


def _adopt(job: Job, held: Race, winner: Ticket, why: str) -> Step:
    """The checks run again here, on whatever has reached the base meanwhile. A passed review stands."""
    progress, model = job.progress, _model(winner)
    job.desk.dismiss_entrants(held.entrants, winner.id)
    entrants, theirs = _count_spending(job, held), job.desk.progress_of(winner.id)
    assert theirs.work is not None
    if (tree := job.worktree.snapshot()) not in (held.start, theirs.work.tree):
        ref = job.worktree.keep("before-the-winner", tree)
        job.log(EventKind.NOTE, f"The files were changed during the race. That version is at {ref}.")
    held.pick = winner.id
    job.save()
    job.worktree.restore(theirs.work.tree)
    job.work.message, job.work.reviewed = theirs.work.message, theirs.work.reviewed
    for name in ADOPTED:
        setattr(progress, name, getattr(theirs, name))
    progress.worker = Agent()
    progress.grant_attempts()
    restore_context(job)
    job.desk.edit(stage_models=job.choices.stage_models | {"implement": model, "revise": model})
    results = (f"{_model(each)} {_result(each)}" for each in entrants)
    held.outcome = f"Best of {len(entrants)}: {model} was taken, {why}. {'; '.join(results)}."
    job.log(EventKind.NOTE, held.outcome)
    return Step.PROVE_GREEN


def _count_spending(job: Job, held: Race) -> list[Ticket]:
    progress, entrants = job.progress, [job.desk.ticket(each) for each in held.entrants]
    usd, tokens = sum(each.cost_usd for each in entrants), sum(each.unpriced_tokens for each in entrants)
    if usd:
        progress.cost_by_stage["race"] = progress.cost_by_stage.get("race", 0) + usd - held.counted_usd
    progress.unpriced_tokens += tokens - held.counted_tokens
    progress.race_tokens += tokens - held.counted_tokens
    held.counted_usd, held.counted_tokens = usd, tokens
    return entrants


def _model(entrant: Ticket) -> str:
    assert entrant.entry is not None
    return entrant.entry.model


def _result(entrant: Ticket) -> str:
    return f"{entrant.standing} ({spent(entrant.cost_usd, entrant.unpriced_tokens)})"
