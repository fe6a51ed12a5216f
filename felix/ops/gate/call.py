"""One program with its arguments, after the shell has expanded them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from felix.ops.gate.risk import Risk

UNSEEN = "\0"  # Stands for text that is known only when the command runs. No real argument can hold it.


@dataclass(frozen=True)
class Call:
    name: str
    args: tuple[str, ...]
    directories: tuple[Path, ...]  # Each one that it may run in.

    @property
    def is_known(self) -> bool:
        return not any(UNSEEN in arg for arg in self.args)

    def has(self, *options: str) -> bool:
        """Errs towards yes: `-o` is found in `-no`, and `--output` in `--out=f`."""
        for arg in self.args:
            name = arg.partition("=")[0]
            if arg.startswith("--"):
                if len(name) > 2 and any(option.startswith(name) for option in options):
                    return True
            elif arg.startswith("-") and any(len(option) == 2 and option[1] in arg[1:] for option in options):
                return True
        return False

    def split(self, *valued: str, stop_at_operand: bool = False) -> tuple[list[tuple[str, str]], list[str]]:
        """Its options with their values, and its operands. `valued` are the options that take one."""
        options: list[tuple[str, str]] = []
        operands: list[str] = []
        rest = iter(self.args)
        for arg in rest:
            if arg == "--":
                operands += rest
            elif arg.startswith("--"):
                name, equals, value = arg.partition("=")
                options.append((name, next(rest, "") if name in valued and not equals else value))
            elif arg.startswith("-") and arg != "-":
                for place, letter in enumerate(arg[1:], start=2):
                    takes_value = f"-{letter}" in valued
                    options.append((f"-{letter}", (arg[place:] or next(rest, "")) if takes_value else ""))
                    if takes_value:
                        break
            else:
                operands += [arg, *rest] if stop_at_operand else [arg]
        return options, operands

    def operands(self, *valued: str) -> list[str]:
        return self.split(*valued)[1]

    def only_with(self, flags: str, valued: str = "", *, stop_at_operand: bool = False) -> list[str] | None:
        """Its operands, if every option is one of these, which are given with spaces between them."""
        options, operands = self.split(*valued.split(), stop_at_operand=stop_at_operand)
        return operands if {name for name, _ in options} <= {*flags.split(), *valued.split()} else None

    def paths(self, *names: str) -> list[Path]:
        """Links in their directories are followed, and one at the end is not."""
        joined = (directory / name for name in names if UNSEEN not in name for directory in self.directories)
        return list(dict.fromkeys(map(_located, joined)))

    def running(self, words: list[str]) -> Call:
        return replace(self, name=words[0], args=tuple(words[1:]))


Rule = Callable[[Call], Risk]


def _located(path: Path) -> Path:
    return Path(
        os.path.realpath(path) if path.name in ("", "..") else Path(os.path.realpath(path.parent), path.name)
    )
