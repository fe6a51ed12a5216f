from felix.domain.events import EventKind
from felix.domain.text import some
from felix.pipeline.job import Job


def restore_locked_tests(job: Job) -> str | None:
    """The guard and the sandbox refuse most edits; this undoes any other. Returns a note for the agent."""
    tests = job.progress.tests
    if not tests.locked_in:
        return None
    tree = job.worktree.snapshot()
    altered = [path for path in job.changed_paths(tests.locked_in, tree) if path in tests.locked]
    if not altered:
        return None
    job.worktree.restore(job.clone.overlay(tree, tests.locked_in, altered, job.places.private))
    note = f"These tests are locked, so the changes to them were undone: {some(altered)}."
    job.log(EventKind.NOTE, note)
    return note
