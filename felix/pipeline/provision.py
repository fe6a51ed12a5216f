"""What a worktree needs beyond its own files: submodules, LFS content, and the files that it is granted."""

import os
import shutil
from pathlib import Path

from felix.domain.stops import Blocked, BlockKind
from felix.git.extras import copy_submodules, fetch_large_files, uses_lfs
from felix.git.runner import GitError
from felix.home.workspace import remove_path
from felix.pipeline.job import Job
from felix.pipeline.remote import explain
from felix.pipeline.setup import note_provisioned
from felix.sandbox.secrets import granted_secrets
from felix.sandbox.toolchains import CREDENTIAL_FILES


def bring_large_files(job: Job, commit: str) -> None:
    if not uses_lfs(job.clone, commit):
        return
    if not shutil.which("git-lfs"):
        raise Blocked(BlockKind.SETUP, "The repository keeps files in Git LFS, and git-lfs is not installed.")
    try:
        fetch_large_files(job.clone, job.upstream, commit)
    except GitError as error:
        raise Blocked(BlockKind.SETUP, f"Could not fetch the Git LFS files: {explain(error)}") from error


def bring_submodules(job: Job) -> None:
    try:
        job.work.submodules = copy_submodules(job.clone, job.upstream, job.work.base, job.worktree.path)
    except GitError as error:
        raise Blocked(BlockKind.SETUP, f"Could not fetch the submodules: {explain(error)}") from error


def bring_granted_files(job: Job) -> None:
    """Also teaches the redactor their secrets, less any that the repository publishes anyway."""
    sources = [Path(each) for each in job.project.grants.copies]
    for source in sources:
        if not source.is_file():
            raise Blocked(
                BlockKind.SETUP, f"The project copies {source} into each worktree, and it is missing."
            )
    logins = [
        path
        for path in map(Path, job.project.grants.read)
        if path.name in CREDENTIAL_FILES and path.is_file()
    ]
    secrets = granted_secrets([*sources, *logins], job.project.grants.env)
    job.redact.learn(*(secrets - job.clone.containing(job.work.baseline, secrets)))
    _link_into_home(job)
    for source in sources:
        name = place_of_copy(source)
        target = job.worktree.path / name
        if job.clone.resolve(f"{job.work.base}:{name}") or target.parent.resolve() != target.parent:
            raise Blocked(
                BlockKind.SETUP, f"{source} cannot be copied to {name}: the repository has a file there."
            )
        note_provisioned(job, [name])
        target.parent.mkdir(parents=True, exist_ok=True)
        remove_path(target)
        shutil.copy(source, target)


def _link_into_home(job: Job) -> None:
    """The sandbox has a home of its own, where a tool looks for a granted `~/.npmrc`."""
    for path in map(Path, job.project.grants.read):
        if Path.home() in path.parents:
            link = job.places.sandbox_home / path.relative_to(Path.home())
            if link.parent.resolve() == link.parent and not os.path.lexists(link):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(path)


def place_of_copy(source: Path) -> str:
    """Where it lies in its own checkout, or else at the root."""
    checkout = next((parent for parent in source.parents if (parent / ".git").exists()), source.parent)
    return str(source.relative_to(checkout))
