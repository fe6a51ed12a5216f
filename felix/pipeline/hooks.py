"""The repository's commit hooks run in the sandbox, on a rehearsal of the commit."""

import os

from felix.domain.events import EventKind
from felix.git.private import hooks_directory
from felix.pipeline.job import Job
from felix.sandbox.process import Completed

HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
TIME_LIMIT_SECONDS = 900
TRIES = 3


def commit_message(job: Job) -> str:
    return f"{(job.work.message or job.ticket.title).replace(chr(0), '').strip()}\n"


def has_hooks(job: Job) -> bool:
    directory = hooks_directory(job.places)
    return any(os.access(directory / name, os.X_OK) for name in HOOKS)


def run_hooks(job: Job) -> Completed | None:
    """Returns the failure, if there is one. A hook that rewrites files and then fails is run again."""
    if not has_hooks(job):
        return None
    for _ in range(TRIES):
        before = job.worktree.snapshot()
        result = _rehearse(job, before)
        after = job.worktree.snapshot()
        if after != before:
            job.log(EventKind.NOTE, "A commit hook changed files. The checks run on what it left.")
        if result.ok or after == before:
            break
    return None if result.ok else result


def _rehearse(job: Job, tree: str) -> Completed:
    head = job.work.parents[0]
    script = (
        f"git update-ref HEAD {head} && git read-tree {tree} && git update-index -q --refresh; "
        f'git commit -q --allow-empty --no-gpg-sign -m "$FELIX_MESSAGE"; status=$?; '
        f"git update-ref HEAD {head}; exit $status"
    )
    env = {"FELIX_MESSAGE": commit_message(job)}
    return job.sandbox.run(
        script, by="felix", shown_as="git commit  # to run the hooks", timeout=TIME_LIMIT_SECONDS, env=env
    )
