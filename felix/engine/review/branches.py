"""Test-merge a project's open branches against their base and each other."""

import functools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from felix.domain.projects import Project
from felix.domain.review import PullState
from felix.domain.stops import StopSignal
from felix.domain.tickets import Ticket
from felix.engine.cloning import clone_of
from felix.engine.steering import progress_of
from felix.git.clone import Clone
from felix.git.runner import GitError
from felix.github.status import Status
from felix.pipeline.remote import explain, fork_of, upstream_of

if TYPE_CHECKING:
    from felix.engine.engine import Engine

LISTED_CONFLICTS = 50
LANDINGS_TRIED = 50


@dataclass
class Branch:
    base: str
    base_tip: str
    head: str
    paths: frozenset[str]
    conflicts: list[str]
    behind: bool
    is_in_base: bool  # Merged or squashed: merging it would change nothing.
    collides_with: list[int] = field(default_factory=list)


def read_branches(
    engine: Engine, project: Project, tickets: list[Ticket], statuses: dict[int, Status]
) -> dict[int, Branch | str]:
    """By ticket: what the test merges showed, or why they could not be made."""
    clone = clone_of(engine, project)
    token = engine.keys.get("github")
    found: dict[int, Branch | str] = {}
    tips: dict[str, str] = {}
    fetched: dict[str, GitError | None] = {}

    def read(ticket: Ticket, base: str, status: Status | None = None) -> Branch | str:
        nonlocal tips
        assert ticket.review and ticket.branch
        try:
            tips = tips or clone.remote_branches()
            is_known = status and (status.head, status.base_tip) == (tips.get(ticket.branch), tips.get(base))
            if not is_known and base not in fetched:
                work = progress_of(engine, ticket).work
                try:
                    fork = fork_of(project, token, work.fork if work else None)
                    tips, fetched[base] = clone.fetch(upstream_of(project, token), base, fork), None
                except GitError as error:
                    fetched[base] = error
            if failure := fetched.get(base):
                raise failure
            head = tips.get(ticket.branch, ticket.review.proven)
            return _read_branch(clone, ticket, base, head, tips[base])
        except GitError as error:
            return f"Could not test-merge it with {base}: {explain(error)}"

    for ticket in tickets:
        assert ticket.review
        status = statuses.get(ticket.id)
        if not ticket.pr_url or (status and status.state is PullState.OPEN):
            found[ticket.id] = read(ticket, status.base if status else ticket.review.base, status)
    # On GitHub, the bottom of such a stack shows as merged, so no fetch is spent on it before that.
    any_merged = any(status.state is PullState.MERGED for status in statuses.values())
    open_ones = [each for each in tickets if each.id in found and (any_merged or not each.pr_url)]
    found |= _landed_in_root(engine, clone, open_ones, read)
    _find_collisions(clone, {key: each for key, each in found.items() if isinstance(each, Branch)})
    return found


def _landed_in_root(
    engine: Engine, clone: Clone, tickets: list[Ticket], read: Callable[[Ticket, str], Branch | str]
) -> dict[int, Branch]:
    """A person may merge the top of a stack straight into its root, which lands all that it holds."""
    by_id, landed = {ticket.id: ticket for ticket in tickets}, {}

    def land(ticket: Ticket, root: str) -> None:
        """With those below it that have published nothing newer than what it was built on."""
        assert ticket.review is not None
        if ticket.id in landed or not isinstance(branch := read(ticket, root), Branch):
            return
        # A pull request that holds someone's later commits still has work to do.
        if not ticket.pr_url or branch.head == ticket.review.proven:
            landed[ticket.id] = replace(branch, is_in_base=True)
        for other, commit in ticket.review.stacked_on.items():
            if (below := by_id.get(other)) and below.review and below.review.proven == commit:
                land(below, root)

    for top in tickets:
        assert top.review is not None
        if top.review.built_on and (stack := progress_of(engine, top).stack):
            in_root = read(top, stack.root)
            if isinstance(in_root, Branch) and _has_stack_landed(clone, top.review.proven, in_root.base_tip):
                land(top, stack.root)
    return landed


def _has_stack_landed(clone: Clone, top: str, root: str) -> bool:
    """Merging a stack that undoes itself would change nothing either, though nobody has merged it."""
    with suppress(GitError):  # The clone may lack a commit that its branch no longer holds.
        if _has_landed(clone.path, top, root, clone.git.stop):
            start = clone.git("merge-base", root, top)
            return start == top or clone.tree_of(start) != clone.tree_of(top)
    return False


def _read_branch(clone: Clone, ticket: Ticket, base: str, head: str, base_tip: str) -> Branch:
    assert ticket.review is not None
    paths, conflicts, behind = _against_base(clone.path, head, base_tip, clone.git.stop)
    # The proven commit decides: a branch that was merely reset to its base has not been merged.
    is_in_base = not ticket.pr_url and _has_landed(clone.path, ticket.review.proven, base_tip, clone.git.stop)
    return Branch(base, base_tip, head, paths, conflicts, behind, is_in_base)


def _find_collisions(clone: Clone, branches: dict[int, Branch]) -> None:
    for (one_id, one), (other_id, other) in combinations(sorted(branches.items()), 2):
        shared = one.paths & other.paths
        may_collide = shared and one.base == other.base
        if may_collide and shared & _conflicts(clone.path, one.head, other.head, clone.git.stop):
            one.collides_with.append(other_id)
            other.collides_with.append(one_id)


# Commits never change, so a look at which nothing has moved runs no merge.
@functools.lru_cache(maxsize=1000)
def _against_base(
    path: Path, head: str, base: str, stop: StopSignal
) -> tuple[frozenset[str], list[str], bool]:
    clone = Clone(path, stop)
    merge = clone.merge(base, head)
    paths = frozenset(change.path for change in clone.changes(base, merge.tree)) | set(merge.conflicts)
    return paths, merge.conflicts[:LISTED_CONFLICTS], not clone.contains(head, base)


@functools.lru_cache(maxsize=1000)
def _has_landed(path: Path, commit: str, base: str, stop: StopSignal) -> bool:
    """Merged, or squashed at some point, whatever has been done to its lines since."""
    if not (paths := _against_base(path, commit, base, stop)[0]):
        return True
    git = Clone(path, stop).git.with_env(GIT_LITERAL_PATHSPECS="1")
    since = git("rev-list", "--first-parent", f"{commit}..{base}", "--", *sorted(paths)[:LISTED_CONFLICTS])
    return any(not _against_base(path, commit, each, stop)[0] for each in since.split()[:LANDINGS_TRIED])


@functools.lru_cache(maxsize=20_000)
def _conflicts(path: Path, one: str, other: str, stop: StopSignal) -> frozenset[str]:
    return frozenset(Clone(path, stop).merge(one, other).conflicts)
