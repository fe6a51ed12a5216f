"""Traffic with the remote: an outage pauses the run, and a refusal blocks it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.stops import Blocked, BlockKind, Paused
from felix.git.runner import GitError
from felix.github.session import GitHubUnavailable
from felix.pipeline.job import Job
from felix.pipeline.provision import bring_large_files, bring_submodules
from felix.pipeline.remote import explain

OUTAGE = re.compile(
    r"Could not resolve host|Failed to connect|Connection (timed out|refused|reset)|Operation too slow"
    r"|returned error: (5\d\d|429)|HTTP (5\d\d|429)|Empty reply from server|Network is unreachable"
)


@contextmanager
def reaching_remote(doing: str, kind: BlockKind = BlockKind.PUBLISH) -> Iterator[None]:
    # Finished work waits for as long as it takes. Before any, the address may simply be wrong.
    patience = 4 if kind is BlockKind.SETUP else None
    try:
        yield
    except GitHubUnavailable as error:
        raise Paused(str(error), error.seconds, whole_queue=False, patience=patience) from error
    except GitError as error:
        if OUTAGE.search(str(error)):
            raise Paused(f"Could not {doing}: {error}", whole_queue=False, patience=patience) from error
        raise Blocked(kind, f"Could not {doing}: {explain(error)}") from error
    except FelixError as error:
        raise Blocked(kind, str(error)) from error


def merge_upstream(job: Job, *, with_base: bool = True) -> None:
    """Merge in what reached the base branch or the ticket's own. Conflicts stay marked in the files."""
    work, clone = job.work, job.clone
    with reaching_remote(f"fetch from {job.upstream.url}"):
        tips = clone.fetch(job.upstream, work.base_branch, job.fork)
    for branch in (work.branch, work.base_branch) if with_base else (work.branch,):
        if (tip := tips.get(branch)) is None:
            continue
        if tip in work.parents or tip not in clone.independent([*work.parents, tip]):
            # Someone may have merged the base into the branch themselves.
            work.base = tip if branch == work.base_branch else work.base
            continue
        bring_large_files(job, tip)
        ours = clone.commit(job.worktree.snapshot(), work.parents, f"Ticket {job.ticket.id}\n", job.identity)
        merge = clone.merge(ours, tip)
        job.worktree.restore(merge.tree)
        work.tree, work.parents = merge.tree, clone.independent([*work.parents, tip])
        work.base = tip if branch == work.base_branch else work.base
        work.conflicts += merge.conflicts
        job.worktree.point_at(work.parents[0])
        tests = job.progress.tests
        tests.locked = [path for path in tests.locked if path not in merge.conflicts]
        tests.locked_in = tests.locked_in and merge.tree
        job.log(EventKind.NOTE, f"Merged new commits from {branch} ({tip[:7]}).")
        job.save()
        bring_submodules(job)
        job.sandbox.run(f"git reset -q {work.parents[0]}", by="felix", timeout=120)


def unresolved_conflicts(job: Job, tree: str) -> list[str]:
    marker = re.compile(r"^<{7} [0-9a-f]{40}", re.MULTILINE)
    job.work.conflicts = [path for path in job.work.conflicts if marker.search(job.clone.read(tree, path))]
    return job.work.conflicts
