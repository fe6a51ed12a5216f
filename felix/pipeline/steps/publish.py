"""Commit, push and open the pull request. Each outward act first looks whether it has happened."""

import re

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.redaction import MASK
from felix.domain.review import PullState
from felix.domain.stops import BlockKind
from felix.domain.text import some
from felix.domain.tickets import Proof
from felix.git.extras import push_large_files, uses_lfs
from felix.git.runner import GitError
from felix.github.status import status_of
from felix.pipeline.agents import Agents
from felix.pipeline.hooks import commit_message
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.pull_request import open_or_update, proposal_of, write_evidence
from felix.pipeline.redirect import revisable_state
from felix.pipeline.remote import reaching_remote
from felix.pipeline.revisions import Cause, Published
from felix.proof.evidence import Evidence

BRANCH_MOVED = re.compile(r"\(fetch first\)|\(non-fast-forward\)|\(stale info\)")


def publish(job: Job, _: Agents) -> Step:
    progress, work = job.progress, job.work
    tree = job.worktree.snapshot()
    if progress.draft_because:
        _mark_as_draft(job, tree)
    elif tree != work.passed:
        job.log(EventKind.NOTE, "The files have changed since the checks passed, so the checks run again.")
        return Step.PROVE_GREEN
    _refuse_secrets(job, tree)
    if progress.revision and progress.pr_url:
        _refuse_unless_open(job)

    commit = _commit(job, tree)
    target = job.fork or job.upstream
    with reaching_remote(f"push {work.branch} to {target.url}"):
        if uses_lfs(job.clone, commit):
            push_large_files(job.clone, target, commit)
        try:
            job.clone.push(target, commit, work.branch, work.remote_tip)
        except GitError as error:
            if "currently checked out" in str(error):
                raise FelixError(
                    f"{work.branch} is checked out in {target.url}. Switch to another branch there."
                ) from error
            if progress.draft_because or not BRANCH_MOVED.search(str(error)):
                raise
            job.log(
                EventKind.NOTE, f"Someone has pushed to {work.branch}. Their commits are merged in first."
            )
            return Step.PROVE_GREEN
    job.log(EventKind.NOTE, f"Pushed {work.branch} ({commit[:7]}).")

    work.remote_tip = commit
    _record(job, commit)
    write_evidence(job, tree)
    if progress.revision:
        progress.revision.before = revisable_state(progress)  # Dropping it cannot take back a push.

    is_wanted = progress.pr_url or progress.chosen or progress.draft_because
    if job.github and job.github_token and (is_wanted or job.project.policy.open_pulls != "click"):
        job.stop.check()
        proposal = proposal_of(progress, job.ticket, job.project)
        with reaching_remote("open the pull request"):
            open_or_update(job.github_token, job.github, progress, proposal)
    return Step.REPLY if progress.revision else Step.FINISHED


def _refuse_unless_open(job: Job) -> None:
    """A push would reach nobody, or a second pull request would open."""
    with reaching_remote("read the pull request"):
        if (state := status_of(job.pull).state) is not PullState.OPEN:
            raise FelixError(
                f"The pull request was {state} during this revision, so nothing was pushed."
                + " Reopen it." * (state is PullState.CLOSED)
            )


def _record(job: Job, commit: str) -> None:
    progress, revision = job.progress, job.progress.revision
    entry = Published(number=0, cause=Cause.FIRST, commit=commit, base=job.work.base, cycles=progress.cycle)
    if revision:
        entry = entry.model_copy(
            update={name: getattr(revision, name) for name in ("number", "cause", "request", "summary")}
        )
    elif progress.published:
        if progress.published[-1].commit == commit:
            return
        progress.revisions_begun += 1
        entry.number, entry.cause = progress.revisions_begun, Cause.UPDATE
    progress.published = [*(each for each in progress.published if each.number != entry.number), entry]


def _commit(job: Job, tree: str) -> str:
    work = job.work
    if len(work.parents) > 1 or job.clone.tree_of(work.parents[0]) != tree:
        work.parents = [job.clone.commit(tree, work.parents, job.redact(commit_message(job)), job.identity)]
        job.worktree.point_at(work.parents[0])
        work.tree = tree
        job.save()
    return work.parents[0]


def _mark_as_draft(job: Job, tree: str) -> None:
    progress = job.progress
    if tree == job.clone.tree_of(job.work.base):
        _block(job, BlockKind.NO_CHANGE, "The agent has changed nothing, so there is no draft to publish.")
    headline = "Not proven by tests: this draft was published while the ticket was blocked."
    earlier = progress.evidence or Evidence(proof=Proof.UNPROVEN, headline=headline)
    progress.evidence = earlier.model_copy(update={"proof": Proof.UNPROVEN, "headline": headline})


def _refuse_secrets(job: Job, tree: str) -> None:
    leaking = {
        path: added for path, added in job.clone.added_text(job.work.base, tree) if job.redact.finds(added)
    }
    if leaking:
        line = next(line for line in job.redact(next(iter(leaking.values()))).splitlines() if MASK in line)
        reason = (
            f"The change holds a secret, or something shaped like a key, in {some(list(leaking))}. "
            f"Nothing was pushed. The line is: {line.strip()[:200]}\n"
        )
        job.progress.feedback = f"{reason}Take it out; a test's fake key must not look like a real one."
        _block(job, BlockKind.PUBLISH, reason.strip())


def _block(job: Job, kind: BlockKind, reason: str) -> None:
    progress = job.progress
    progress.draft_because = None
    progress.block(
        kind, reason, resume_at=Step.WRITE_TESTS if progress.tests.before_writing else Step.IMPLEMENT
    )
