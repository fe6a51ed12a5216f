"""A worktree's environment: what setup installs, and keeping everything else away from the checks."""

import hashlib
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from felix.domain.events import EventKind
from felix.domain.text import some
from felix.git.worktree import CACHES, ENVIRONMENTS
from felix.pipeline.job import Job
from felix.proof.files import is_manifest
from felix.sandbox.process import Completed

SETUP_TIME_LIMIT_SECONDS = 1800
_EXPECTED = GitIgnoreSpec.from_lines([*CACHES, *ENVIRONMENTS, "/.agent"])


def run_setup(job: Job, *, by: str = "felix") -> Completed:
    if not job.project.setup:
        return Completed(0, "This project has no setup command.", 0)
    job.worktree.snapshot()
    before = set(job.worktree.untracked())
    job.work.set_up_for = None
    try:
        result = job.sandbox.run(job.project.setup, by=by, timeout=SETUP_TIME_LIMIT_SECONDS, setup=True)
    finally:
        note_provisioned(job, set(job.worktree.untracked()) - before)
    if result.ok:
        note_set_up(job)
    return result


def note_set_up(job: Job) -> None:
    job.work.set_up_for = _fingerprint(job)


def refresh_setup(job: Job) -> Completed | None:
    """Run setup again if it, or a manifest, has changed. Returns the result only if that failed."""
    if not job.project.setup or job.work.set_up_for == _fingerprint(job):
        return None
    result = run_setup(job)
    return None if result.ok else result


def note_provisioned(job: Job, paths: Iterable[str]) -> None:
    job.work.provisioned = sorted({*job.work.provisioned, *filter(str.isprintable, paths)})
    job.worktree.exclude(job.work.provisioned)


def set_aside_strays(job: Job) -> str | None:
    """An ignored file would help the checks here and be missing from the commit. Returns a note of any."""
    job.worktree.snapshot()
    kept = job.work.provisioned
    strays = [
        path
        for path in job.worktree.untracked()
        if not _EXPECTED.match_file(path) and not any(f"{path}/".startswith(f"{each}/") for each in kept)
    ]
    # A directory that holds nothing but caches or provisioned files is no stray.
    strays = [path for path in strays if not any(each.startswith(f"{path}/") for each in kept)]
    if not strays:
        return None
    kept_in = job.places.set_aside(strays)
    note = (
        "Git ignores these, so they could not be committed and were set aside before the checks: "
        f"{some(strays)}."
    )
    job.log(EventKind.NOTE, f"{note} They are in {kept_in}.")
    return note


def _fingerprint(job: Job) -> str:
    tree = job.worktree.snapshot()
    manifests = [
        change.path for change in job.clone.changes(job.work.baseline, tree) if is_manifest(change.path)
    ]
    parts = [
        job.project.setup,
        job.project.grants.model_dump_json(),
        *(job.clone.read(tree, m) for m in manifests),
    ]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
