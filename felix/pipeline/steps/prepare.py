"""Everything that can go wrong without a model is found out here, before one is paid."""

from felix.domain.events import EventKind
from felix.domain.stops import Blocked, BlockKind
from felix.domain.text import last_lines, some
from felix.domain.tickets import Purpose
from felix.git.names import branch_name
from felix.git.private import create_private_git
from felix.github.access import where_to_push
from felix.pipeline.agents import Agents
from felix.pipeline.choosing import check_choices
from felix.pipeline.first_checks import can_overlap, try_checks
from felix.pipeline.handoff import restore_context
from felix.pipeline.hooks import has_hooks
from felix.pipeline.job import Job
from felix.pipeline.progress import Step, Work
from felix.pipeline.provision import bring_granted_files, bring_large_files, bring_submodules
from felix.pipeline.redirect import show_red_again
from felix.pipeline.remote import fork_of, reaching_remote
from felix.pipeline.setup import note_set_up, refresh_setup, run_setup
from felix.pipeline.stacking import commit_join, find_stack, joined, source_tips, target_of
from felix.pipeline.upstream import note_conflicts


def prepare(job: Job, agents: Agents) -> Step:
    ticket = job.ticket
    if job.github and not job.github_token and ticket.purpose is Purpose.BUILD:
        raise Blocked(
            BlockKind.SETUP, f"A pull request on {job.github} needs a GitHub token. Add one in Settings."
        )
    check_choices(job)
    branch_from_remote(job)
    if ticket.purpose is not Purpose.BUILD:
        return Step(ticket.purpose)
    chosen, policy = job.choices, job.project.policy
    job.desk.edit(
        spec=policy.spec or not ticket.criteria if chosen.spec is None else chosen.spec,
        plan=policy.plan if chosen.plan is None else chosen.plan,
    )
    if len(job.work.parents) > 1:
        return Step.JOIN
    agents.start_ahead("explore")
    set_up_and_try(job)
    return Step.EXPLORE


def set_up_and_try(job: Job, *, afresh: bool = False) -> None:
    bring_granted_files(job)
    if not (setup := run_setup(job)).ok:
        raise Blocked(
            BlockKind.SETUP, f"Setup (`{job.project.setup}`) {setup.ending}.\n\n{last_lines(setup.output)}"
        )
    if job.worktree.snapshot() != job.work.tree:
        # What setup rewrote, such as a stale lock file, is not the ticket's work.
        job.worktree.restore(job.work.tree)
        note_set_up(job)
    job.work.had_hooks = has_hooks(job)
    job.progress.owes_first_checks = True
    if afresh or not can_overlap(job):
        try_checks(job, afresh=afresh)


def reopen(job: Job, *, was_finished: bool) -> None:
    """Pick up a worktree as an earlier run left it, or rebuild it from the saved work."""
    work = job.work
    if job.worktree.exists():
        job.worktree.recover()
    else:
        if job.progress.cycle or not job.progress.is_entry:
            job.log(EventKind.NOTE, "The worktree is gone, and is rebuilt from the saved work.")
        if job.worktree.path.exists():
            job.log(EventKind.NOTE, f"What was left of it is in {job.places.set_aside(['.'])}.")
        work.set_up_for = None
        _create_worktree(job)
    job.worktree.exclude(work.provisioned)
    if was_finished:
        _note_handwork(job)
    restore_context(job)
    if job.progress.step in (Step.JOIN, Step.DECOMPOSE, Step.SUGGEST):
        return
    if job.root != job.project.branch:
        job.project = job.repository_files.config.applied_to(job.project)
    bring_granted_files(job)
    refresh_setup(job)  # If it fails, the proof that comes next tells the agent.


def _note_handwork(job: Job) -> None:
    """No agent has been at work, so what differs was done by a person, even one who did not take over."""
    progress = job.progress
    changed = job.changed_paths(job.work.tree, job.worktree.snapshot())
    if not set(progress.tests.locked).isdisjoint(changed):
        show_red_again(progress, job.work.tree, changed, has_tests=True)
    if new := sorted(set(changed) - {*progress.by_hand, *progress.beside_dev_server}):
        progress.by_hand = sorted([*progress.by_hand, *new])
        job.log(EventKind.NOTE, f"These were changed by hand, and are now part of the work: {some(new)}.")


def branch_from_remote(job: Job) -> None:
    """From the tip of the base branch, or of the branches that the ticket builds on."""
    earlier, is_build = job.progress.work, job.ticket.purpose is Purpose.BUILD
    find_stack(job)
    with reaching_remote(f"fetch {job.root} from {job.upstream.url}", BlockKind.SETUP):
        token = job.github_token
        fork = where_to_push(token, job.github) if job.github and token and is_build else None
        tips = job.clone.fetch(job.upstream, job.root, fork_of(job.project, token, fork))
    config = job.repository_files.config
    job.project = job.desk.share(config) if job.root == job.project.branch else config.applied_to(job.project)
    sources = source_tips(job, tips, job.root)
    tip = next(iter(sources.values()))
    work = job.progress.work = Work(
        branch=earlier.branch if earlier else branch_name(job.ticket.id, job.ticket.title, taken=tips),
        base_branch=target_of(job, sources, fork),
        fork=fork,
        baseline=tip,
        base=tip,
        parents=[tip],
        tree=job.clone.tree_of(tip),
    )
    if len(sources) > 1:
        _, merge = joined(job, tip, sources)
        work.parents, work.tree = job.clone.independent(list(sources.values())), merge.tree
        note_conflicts(job, merge, *list(sources.items())[-1])
        if not merge.conflicts:
            commit_join(job, merge.tree)
    work.absorbed = job.progress.stack.landed if job.progress.stack else []
    _create_worktree(job)
    restore_context(job)
    start = some([f"{branch} at {commit[:7]}" for branch, commit in sources.items()])
    job.log(EventKind.NOTE, f"Working on {work.branch}, from {start}." if is_build else f"Reading {start}.")
    job.save()


def _create_worktree(job: Job) -> None:
    work = job.work
    bring_large_files(job, work.parents[0])
    job.worktree.create(work.branch, work.parents[0], work.tree)
    bring_submodules(job)
    create_private_git(
        job.clone,
        job.places,
        branch=work.branch,
        commit=work.parents[0],
        identity=job.identity,
        checkout=job.checkout,
    )
