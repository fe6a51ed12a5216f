"""A long output is cut down to what matters before a model pays to read it. All of it goes into a file."""

import hashlib

from felix.domain.excerpts import excerpt_of
from felix.domain.text import shorten
from felix.home.workspace import CONTEXT_DIRECTORY
from felix.pipeline.handoff import write_context_file
from felix.pipeline.job import Job

LONGEST_FAILURE = 8_000
LONGEST_SUCCESS = 16_000  # Often a file or a search that the model asked to see.
KEPT_FILES = 20


def for_the_model(job: Job, output: str, *, has_failed: bool) -> str:
    if len(output) <= (LONGEST_FAILURE if has_failed else LONGEST_SUCCESS):
        return output
    whole = job.redact(output)
    name = f"output-{hashlib.sha256(whole.encode()).hexdigest()[:8]}.log"
    write_context_file(job, name, whole)
    newest_first = sorted(job.places.context.glob("output-*.log"), key=lambda path: -path.lstat().st_mtime)
    for old in newest_first[KEPT_FILES:]:
        old.unlink()
    lines = whole.splitlines()
    part = shorten(excerpt_of(lines), LONGEST_FAILURE) if has_failed else shorten(whole, LONGEST_SUCCESS)
    return f"{part}\n[This is a part. All {len(lines):,} lines are in {CONTEXT_DIRECTORY}/{name}.]"
