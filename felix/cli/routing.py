"""Tell `felix "a problem"` from a command, so that a mistyped command is never sent to a model."""

import re
from difflib import get_close_matches

import click

OPTION_OR_ID = re.compile(r"-.*|(#?\d+|[0-9a-f]{6})( -.*)?")


class ProblemOrCommand(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [arg for arg in args if not arg.startswith("-") or " " in arg]
        if words and words[0] not in self.commands:
            if len(words) == 1 and self._is_problem(words[0]):
                args = ["fix", *args]
            else:
                first, *rest = words[0].split() or [""]
                close = get_close_matches(first.lower(), self.commands, n=1)
                hint = ", with no quotes" * bool(rest)
                guess = f" Did you mean `felix {' '.join([*close, *rest])}`{hint}?" if close else ""
                ctx.fail(
                    f"There is no command {words[0]!r}.{guess} To describe a problem, put a sentence in "
                    'quotes: felix "why is the disk full?"'
                )
        return super().parse_args(ctx, args)

    def _is_problem(self, text: str) -> bool:
        first, *rest = text.lower().split() or [""]
        if not rest:
            # Not every script has spaces.
            return not first.isascii() and not get_close_matches(first, self.commands)
        for name in get_close_matches(first, self.commands, cutoff=0.8):
            subcommands = getattr(self.commands[name], "commands", {})
            if OPTION_OR_ID.fullmatch(" ".join(rest)) or get_close_matches(rest[0], subcommands, cutoff=0.8):
                return False
        return True
