"""Commit, push and open the pull request. Each outward act first looks whether it has happened."""

import re

from felix.domain.events import EventKind
from felix.domain.redaction import MASK
from felix.domain.stops import BlockKind
from felix.domain.text import some
from felix.domain.tickets import Proof
from felix.git.extras import push_large_files, uses_lfs
from felix.git.runner import GitError
from felix.github.client import Draft, open_pull_request
from felix.pipeline.agents import Agents
from felix.pipeline.hooks import commit_message
from felix.pipeline.job import Job
from felix.pipeline.progress import Step
from felix.pipeline.pull_request import pull_request_body, pull_request_title
from felix.pipeline.upstream import reaching_remote
from felix.proof.evidence import Evidence

BRANCH_MOVED = re.compile(r"\(fetch first\)|\(non-fast-forward\)")


def publish(job: Job, _: Agents) -> Step:
    progress, work = job.progress, job.work
    tree = job.worktree.snapshot()
    if progress.draft_because:
        _mark_as_draft(job, tree)
    elif tree != work.passed:
        job.log(EventKind.NOTE, "The files have changed since the checks passed, so the checks run again.")
        return Step.PROVE_GREEN
    _refuse_secrets(job, tree)

    commit = _commit(job, tree)
    target = job.fork or job.upstream
    with reaching_remote(f"push {work.branch} to {target.url}"):
        if uses_lfs(job.clone, commit):
            push_large_files(job.clone, target, commit)
        try:
            job.clone.push(target, commit, work.branch)
        except GitError as error:
            if progress.draft_because or not BRANCH_MOVED.search(str(error)):
                raise
            job.log(
                EventKind.NOTE, f"Someone has pushed to {work.branch}. Their commits are merged in first."
            )
            return Step.PROVE_GREEN
    job.log(EventKind.NOTE, f"Pushed {work.branch} ({commit[:7]}).")

    if job.github and job.github_token:
        job.stop.check()
        title, body = pull_request_title(job), pull_request_body(job, tree)
        draft = Draft(
            work.branch, work.base_branch, title, body, is_draft=bool(progress.draft_because), fork=work.fork
        )
        with reaching_remote("open the pull request"):
            progress.pr_url = open_pull_request(job.github_token, job.github, draft)
    return Step.FINISHED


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
