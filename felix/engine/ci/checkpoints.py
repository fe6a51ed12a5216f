"""A runner keeps nothing, so an issue's checkpoint is pushed to a ref that no clone fetches."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from felix.domain.errors import FelixError
from felix.domain.projects import Project
from felix.domain.runs import Run
from felix.domain.tickets import Ticket
from felix.engine.cloning import clone_of
from felix.engine.tidy import save_work
from felix.git.clone import FALLBACK_IDENTITY, Clone
from felix.git.runner import GitError
from felix.pipeline.progress import Agent, Progress
from felix.pipeline.remote import explain, upstream_of

if TYPE_CHECKING:
    from felix.engine.engine import Engine

FILE = "checkpoint.json"


class Checkpoint(BaseModel):
    ticket: Ticket
    run: Run


def ref_of(issue: int | str) -> str:
    return f"refs/felix/issues/{issue}"


def fetch_checkpoint(engine: Engine, project: Project, issue: int) -> Checkpoint | None:
    """Only for a runner: whoever can write the ref can write its workflow too, and gains nothing by it."""
    clone = clone_of(engine, project)
    upstream = upstream_of(project, engine.keys.get("github"))
    ref = ref_of(issue)
    git = clone.git.with_settings(upstream.credentials)
    if not git("ls-remote", "--", upstream.url, ref):
        return None
    git("fetch", "-q", "--no-tags", "--", upstream.url, f"+{ref}:{ref}")
    try:
        return Checkpoint.model_validate_json(clone.read(ref, FILE))
    except ValidationError as error:
        raise FelixError(f"{ref} cannot be read. To start over, run: git push origin :{ref}") from error


def push_checkpoint(engine: Engine, ticket: Ticket) -> str:
    project = engine.store.projects.get(ticket.project)
    clone, upstream = clone_of(engine, project), upstream_of(project, engine.keys.get("github"))
    save_work(engine, ticket)
    run, ref = engine.store.runs.of(ticket), ref_of(str(ticket.issue))
    progress = Progress.model_validate(run.progress)
    progress.worker, progress.reviewer = Agent(), Agent()  # Their transcripts stay behind.
    progress.race = progress.race if progress.race and progress.race.outcome else None
    run.progress = progress.model_dump(mode="json")
    states = [progress, *([Progress.model_validate(progress.revision.before)] if progress.revision else [])]
    trees = {tree for each in states for tree in each.trees}
    _refuse_secrets(engine, clone, progress, trees)

    text = Checkpoint(ticket=ticket.model_copy(update={"worktree": None}), run=run).model_dump_json()
    entries = [f"100644 blob {clone.git('hash-object', '-w', '--stdin', stdin=engine.redact(text))}\t{FILE}"]
    entries += [f"040000 tree {tree}\t{tree}" for tree in sorted(trees)]
    commits = [commit for each in states if each.work for commit in (*each.work.parents, each.work.base)]
    parents = list(dict.fromkeys(filter(None, [clone.resolve(ref), *commits])))
    tree = clone.git("mktree", stdin="\n".join([*entries, ""]))
    commit = clone.commit(tree, parents, f"Felix's checkpoint for issue {ticket.issue}\n", FALLBACK_IDENTITY)
    try:
        clone.git.with_settings(upstream.credentials)("push", "-q", "--", upstream.url, f"{commit}:{ref}")
    except GitError as error:
        raise FelixError(f"The checkpoint could not be pushed to {ref}: {explain(error)}") from error
    clone.set_ref(ref, commit)
    return ref


def _refuse_secrets(engine: Engine, clone: Clone, progress: Progress, trees: set[str]) -> None:
    for tree in trees:
        assert progress.work is not None
        for path, added in clone.added_text(progress.work.base, tree):
            if engine.redact.finds(added):
                raise FelixError(f"No checkpoint was pushed, as {path} holds something shaped like a key.")
