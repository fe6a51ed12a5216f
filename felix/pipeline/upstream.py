"""Merge what has reached the remote into a ticket's work, and keep track of the conflicts."""

import re

from felix.domain.events import EventKind
from felix.git.clone import Merge
from felix.pipeline.job import Job
from felix.pipeline.provision import bring_large_files, bring_submodules
from felix.pipeline.remote import reaching_remote
from felix.pipeline.stacking import advance_base, as_merged, find_stack, source_tips, target_of
from felix.pipeline.templates import render

MARKER = re.compile(r"^<{7} [0-9a-f]{40}", re.MULTILINE)


def merge_upstream(job: Job, *, with_base: bool = True) -> None:
    """Merge in what reached the base branch or the ticket's own. Conflicts stay marked in the files."""
    work, clone = job.work, job.clone
    if with_base:
        find_stack(job)
    with reaching_remote(f"fetch from {job.upstream.url}"):
        tips = clone.fetch(job.upstream, job.root if job.progress.stack else work.base_branch, job.fork)
    _take_own_branch(job, tips.get(work.branch))
    if with_base:
        sources = source_tips(job, tips, work.base_branch)
        for branch, tip in sources.items():
            _merge(job, branch, tip)
        work.base_branch = target_of(job, sources, work.fork)
        advance_base(job, sources)


def _take_own_branch(job: Job, tip: str | None) -> None:
    work, clone, known = job.work, job.clone, job.work.remote_tip
    if tip and known and tip != known and not clone.contains(tip, known):
        # Merging would bring back whatever was taken out, which may be a secret.
        job.log(EventKind.NOTE, f"Someone has rewritten {work.branch}. The work goes on from their version.")
        bring_large_files(job, tip)
        merge = clone.replay(job.worktree.snapshot(), made_on=known, onto=tip)
        unpushed_base = [] if clone.contains(known, work.base) else [work.base]
        _adopt(job, merge, [tip, *unpushed_base], work.branch, tip)
    elif tip:
        _merge(job, work.branch, tip)
    work.remote_tip = tip


def _merge(job: Job, branch: str, tip: str) -> None:
    work, clone = job.work, job.clone
    if tip in work.parents or tip not in clone.independent([*work.parents, tip]):
        return
    bring_large_files(job, tip)
    ours = clone.commit(job.worktree.snapshot(), work.parents, f"Ticket {job.ticket.id}\n", job.identity)
    _adopt(job, clone.merge(ours, as_merged(job, branch, tip)), [*work.parents, tip], branch, tip)
    job.log(EventKind.NOTE, f"Merged new commits from {branch} ({tip[:7]}).")


def _adopt(job: Job, merge: Merge, parents: list[str], branch: str, tip: str) -> None:
    work, clone, tests = job.work, job.clone, job.progress.tests
    job.worktree.restore(merge.tree)
    work.tree, work.parents = merge.tree, clone.independent(parents)
    work.remote_tip = tip if branch == work.branch else work.remote_tip
    note_conflicts(job, merge, branch, tip)
    job.worktree.point_at(work.parents[0])
    tests.locked = [path for path in tests.locked if path not in merge.conflicts]
    tests.locked_in = tests.locked_in and merge.tree
    job.save()
    bring_submodules(job)
    job.sandbox.run(f"git reset -q {work.parents[0]}", by="felix", timeout=120)


def note_conflicts(job: Job, merge: Merge, branch: str, tip: str) -> None:
    work, clone = job.work, job.clone
    for path in merge.conflicts:
        if MARKER.search(clone.read(merge.tree, path)):
            work.conflicts.append(path)
        else:
            did = "changed" if clone.resolve(f"{tip}:{path}") else "deleted or moved"
            work.to_decide.append(f"{branch} ({tip[:10]}) {did} {path}, which this branch also changed")
            work.reviewed = None


def unresolved_conflicts(job: Job, tree: str) -> list[str]:
    job.work.conflicts = [path for path in job.work.conflicts if MARKER.search(job.clone.read(tree, path))]
    return job.work.conflicts


def take_undecided(job: Job) -> str | None:
    """What to tell the agent, once. Nothing can show that it chose well, so the pull request says it too."""
    work = job.work
    told = render("undecided", conflicts=work.to_decide) if work.to_decide else None
    work.decided, work.to_decide = [*work.decided, *work.to_decide], []
    return told
