"""Build a ticket on its predecessors' branches, and on what has become of them."""

from collections.abc import Mapping

from felix.domain.dependencies import stack_of, why_unsound
from felix.domain.stops import Blocked, BlockKind
from felix.git.clone import Merge
from felix.pipeline.job import Job
from felix.pipeline.progress import Step


def find_stack(job: Job) -> None:
    """A predecessor that is being started over has nothing to build on yet, so the last stack stands."""
    progress, ticket = job.progress, job.ticket
    stack = stack_of(ticket, job.desk.ticket, job.project.branch) if ticket.predecessors else None
    if ticket.predecessors and not (stack or progress.stack):
        raise Blocked(
            BlockKind.SETUP, "A ticket that this one builds on has no finished work. Resume when it has."
        )
    if reason := why_unsound(ticket, job.desk.ticket, job.project.branch):
        raise Blocked(BlockKind.SETUP, reason)
    if dropped := stack and [each.id for each in stack.open if job.desk.ticket(each.id).cancelled]:
        reason = (
            f"#{dropped[0]} was cancelled, and this ticket holds its work. Move that card back, or "
            "start this one over without it."
        )
        raise Blocked(BlockKind.SETUP, reason)
    if stack and progress.stack and progress.step is not Step.PREPARE:
        for old in progress.stack.open:
            if job.desk.ticket(old.id).branch != old.branch:
                reason = (
                    f"#{old.id} was started over, and this ticket holds its old work. Start this "
                    "one over too."
                )
                raise Blocked(BlockKind.SETUP, reason)
    progress.stack = stack or progress.stack


def source_tips(job: Job, tips: Mapping[str, str], base: str) -> dict[str, str]:
    """What the work must contain, by branch."""
    branches = job.progress.stack.branches if job.progress.stack else [base]
    if gone := [branch for branch in branches if branch not in tips]:
        raise Blocked(
            BlockKind.SETUP, f"This ticket builds on the branch {gone[0]}, which is gone. Restore it."
        )
    return {branch: tips[branch] for branch in branches}


def target_of(job: Job, sources: Mapping[str, str], fork: str | None) -> str:
    """The base of its pull request, which cannot be a branch of a fork."""
    return job.root if fork and job.progress.stack else next(iter(sources))


def as_merged(job: Job, branch: str, tip: str) -> str:
    """The tip, as if its squashed predecessors had been merged. Git would otherwise see their lines twice."""
    stack, clone = job.progress.stack, job.clone
    if stack is None or branch != stack.root:
        return tip
    heads = [
        each for each in stack.landed if each not in job.work.absorbed and clone.resolve(f"{each}^{{commit}}")
    ]
    return clone.commit(clone.tree_of(tip), [tip, *heads], "Squashed\n", job.identity) if heads else tip


def joined(job: Job, start: str, sources: Mapping[str, str]) -> tuple[str, Merge]:
    """A commit that holds `start` and all the sources, and its tree with any conflicts."""
    clone, commit, conflicts = job.clone, start, []
    for branch, tip in sources.items():
        if clone.contains(tip, commit):
            commit = tip
        elif not clone.contains(commit, tip):
            merge = clone.merge(commit, as_merged(job, branch, tip))
            commit = clone.commit(merge.tree, [commit, tip], f"Merge {branch}\n", job.identity)
            conflicts += merge.conflicts
    return commit, Merge(clone.tree_of(commit), list(dict.fromkeys(conflicts)))


def commit_join(job: Job, tree: str) -> None:
    work = job.work
    commit = job.clone.commit(
        tree, work.parents, f"Merge what ticket {job.ticket.id} builds on\n", job.identity
    )
    work.baseline, work.base, work.parents, work.tree = commit, commit, [commit], tree


def advance_base(job: Job, sources: Mapping[str, str]) -> None:
    """The base is what the ticket's own change is measured against."""
    work = job.work
    if len(sources) == 1:
        [work.base] = sources.values()
    else:
        # If they conflict the old base stays: checks on a tree with markers would excuse any failure.
        commit, merge = joined(job, work.base, sources)
        work.base = work.base if merge.conflicts else commit
        job.clone.set_ref(f"{job.worktree.refs}/bases/{work.base}", work.base)
    work.absorbed = job.progress.stack.landed if job.progress.stack else []
