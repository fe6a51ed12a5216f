import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple


class Tier(IntEnum):
    READ_ONLY = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


class Inverse(NamedTuple):
    """A command that undoes a step, unless `needless_if` succeeded before the step."""

    command: str
    needless_if: str


@dataclass(frozen=True)
class Risk:
    """Combining two keeps the worst of each, so no part of a command can excuse another."""

    tier: Tier = Tier.READ_ONLY
    asks: tuple[str, ...] = ()  # Why a person must decide, whatever the flags.
    does: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # What to save before it runs.
    modes: tuple[Path, ...] = ()  # The same, where only modes and owners change, all the way down.
    inverses: tuple[Inverse, ...] = ()
    lasting: tuple[str, ...] = ()  # What cannot be undone.
    writes: tuple[str, ...] = ()  # One for each part that changes files.
    moves_links: bool = False  # Paths may then lead elsewhere than when they were rated.
    frees_space: bool = False
    needs_host: bool = False  # It would give a wrong answer in the read-only sandbox.
    elevated: bool = False

    def __or__(self, other: Risk) -> Risk:
        return Risk(
            **{
                name: tuple(dict.fromkeys(ours + theirs)) if isinstance(ours, tuple) else max(ours, theirs)  # type: ignore[arg-type]
                for (name, ours), theirs in zip(vars(self).items(), vars(other).values(), strict=True)
            }
        )


HARMLESS = Risk()


def worst(risks: Iterable[Risk]) -> Risk:
    return functools.reduce(operator.or_, risks, HARMLESS)


def asking(reason: str) -> Risk:
    return Risk(asks=(reason,))


def lasting(tier: Tier, does: str) -> Risk:
    return Risk(tier, does=(does,), lasting=(does,))


def unknown(what: str) -> Risk:
    reason = f"Felix cannot tell what {what} does"
    return Risk(Tier.MEDIUM, asks=(reason,), lasting=(reason,))
