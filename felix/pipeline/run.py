"""The pipeline. Each step does its work and names the one that follows."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from felix.domain.events import EventKind
from felix.domain.stops import Guided
from felix.pipeline.agents import Agents
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.redirect import follow_ticket
from felix.pipeline.steps.explore import explore
from felix.pipeline.steps.gather import gather
from felix.pipeline.steps.implement import implement
from felix.pipeline.steps.join import join
from felix.pipeline.steps.learn import learn
from felix.pipeline.steps.prepare import prepare, reopen
from felix.pipeline.steps.propose import propose
from felix.pipeline.steps.prove_green import prove_green
from felix.pipeline.steps.prove_red import prove_red
from felix.pipeline.steps.publish import publish
from felix.pipeline.steps.race import race, steer_race
from felix.pipeline.steps.reply import reply
from felix.pipeline.steps.review import review
from felix.pipeline.steps.revise import revise
from felix.pipeline.steps.spec_and_plan import plan, spec
from felix.pipeline.steps.write_tests import write_tests

STEPS: dict[Step, Callable[[Job, Agents], Step]] = {
    Step.PREPARE: prepare,  # A worktree, its setup, and the checks on untouched code.
    Step.JOIN: join,  # Only if the branches that it builds on conflict.
    Step.EXPLORE: explore,
    Step.SPEC: spec,  # If asked for. Waits for approval.
    Step.PLAN: plan,  # The same. Then it waits, if a running ticket is changing the same files.
    Step.WRITE_TESTS: write_tests,
    Step.PROVE_RED: prove_red,  # Not red: back to write-tests, once.
    Step.RACE: race,  # If asked for. Each entrant runs the next three steps, and one goes on.
    Step.IMPLEMENT: implement,
    Step.PROVE_GREEN: prove_green,  # Not green: back to implement, three cycles in all.
    Step.REVIEW: review,  # A blocker: back to implement, twice.
    Step.LEARN: learn,  # Only if a person has said something.
    Step.PUBLISH: publish,  # The tree that passed, and no other.
    # A revision begins here, and revise takes implement's place.
    Step.GATHER: gather,
    Step.REVISE: revise,
    Step.REPLY: reply,  # After publish.
    # A goal goes from prepare to one of these, and ends there.
    Step.DECOMPOSE: propose,
    Step.SUGGEST: propose,
}


def run_pipeline(job: Job, take_guidance: Callable[[], None]) -> None:
    """Go on from the checkpoint until the ticket is published. Raises a Stop if it cannot be."""
    progress = job.progress
    was_finished = progress.step in (Step.FINISHED, Step.GATHER)
    if follow_ticket(progress, job.ticket):
        job.log(EventKind.NOTE, "The ticket was edited, and the run follows the new text.")
    if progress.step is not Step.PREPARE:
        reopen(job, was_finished=was_finished)
    announced = None
    with closing(Agents(job)) as agents, ExitStack() as at_any_end:
        at_any_end.callback(job.keep_trees)
        while progress.step is not Step.FINISHED:
            job.stop.check()
            take_guidance()
            steer_race(job)
            if progress.step in (Step.IMPLEMENT, Step.REVISE) and not progress.cycle_begun:
                progress.cycle, progress.cycle_begun = progress.cycle + 1, True
            job.save()
            if announced != (announced := (progress.stage, max(1, progress.cycle))):
                job.log(EventKind.STAGE, progress.stage)
            with suppress(Guided):
                progress.go_to(STEPS[progress.step](job, agents))
            job.work.tree = job.worktree.snapshot()
            job.save()
