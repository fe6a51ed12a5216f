"""Find a program's rule, looking through the wrappers that run another."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from felix.ops.gate.call import UNSEEN, Call
from felix.ops.gate.changers import CHANGERS, FREES_SPACE
from felix.ops.gate.network import NETWORK
from felix.ops.gate.places import changing
from felix.ops.gate.readers import READERS
from felix.ops.gate.risk import HARMLESS, Inverse, Risk, Tier, asking, lasting, unknown, worst
from felix.ops.gate.services import SERVICES

RULES = READERS | CHANGERS | SERVICES | NETWORK
SYSTEM_DIRECTORIES = {"/bin", "/sbin", "/usr/bin", "/usr/sbin"}
# Others, such as PATH, PAGER and LD_PRELOAD, change what a program runs.
HARMLESS_VARIABLE = re.compile(r"LC_\w+|LANG|TZ|COLUMNS|NO_COLOR|(?!\w*proxy$|npm_|path$)[a-z][a-z0-9_]*")
# Their flags, their options with values, and how many operands come before the command.
WRAPPERS = {
    "sudo": ("-n -H -E", "-u -g", 0),
    "doas": ("-n", "-u", 0),
    "env": ("-i", "-u", 0),
    "timeout": ("--preserve-status --foreground", "-s -k", 1),
    "nice": ("", "-n", 0),
    "ionice": ("", "-c -n", 0),
    "stdbuf": ("", "-i -o -e", 0),
    "time": ("-p -v", "", 0),
    "command": ("", "", 0),
    "exec": ("", "", 0),
    "nohup": ("", "", 0),
    "setsid": ("-f --fork", "", 0),
    "xargs": ("-0 -r -t --null --no-run-if-empty", "-n -P -I -L -d", 0),
}
SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
FIND_WRITES = ("-fprint", "-fprint0", "-fprintf", "-fls", "-files0-from")

RateScript = Callable[[str, tuple[Path, ...]], Risk]


def rate_call(call: Call, rate_script: RateScript) -> Risk:
    directory, _, name = call.name.rpartition("/")
    if UNSEEN in call.name or ("/" in call.name and directory not in SYSTEM_DIRECTORIES):
        return unknown(f"`{call.name.replace(UNSEEN, '…')}`") | (
            rate_call(replace(call, name=name), rate_script) if name in RULES else HARMLESS
        )
    call = replace(call, name="mkfs" if name.startswith("mkfs.") else name)
    if call.name == "command" and call.args[:1] in (("-v",), ("-V",)):
        return HARMLESS
    if call.name in WRAPPERS:
        return _wrapped(call, rate_script)
    if call.name in (*SHELLS, "eval", "watch", "su"):
        return _script(call, rate_script)
    if call.name == "find":
        return _find(call, rate_script)
    return RULES[call.name](call) if call.name in RULES else unknown(f"`{call.name}`")


def rate_variable(name: str) -> Risk:
    return HARMLESS if HARMLESS_VARIABLE.fullmatch(name) else unknown(f"setting {name}")


def _wrapped(call: Call, rate_script: RateScript) -> Risk:
    flags, valued, leading = WRAPPERS[call.name]
    options, words = call.split(*valued.split(), stop_at_operand=True)
    own = call.args[: len(call.args) - len(words) + leading]
    is_understood = call.only_with(flags, valued, stop_at_operand=True) is not None and not any(
        UNSEEN in each for each in own
    )
    risk, words = HARMLESS if is_understood else unknown(f"this use of `{call.name}`"), words[leading:]
    while call.name in ("env", "sudo") and words and "=" in words[0]:
        risk |= rate_variable(words.pop(0).partition("=")[0])
    if not words:
        return risk if call.name in ("env", "xargs", "nice") else unknown(f"`{call.name}` with no command")
    if call.name == "xargs":
        marks = [value for name, value in options if name == "-I"]
        words = [UNSEEN if any(mark in word for mark in marks) else word for word in words] + [UNSEEN] * (
            not marks
        )
    if words[0] == "cd":
        return unknown("`cd` here")
    inner = rate_call(call.running(words), rate_script)
    if call.name in ("nohup", "setsid"):
        return risk | inner | lasting(Tier.LOW, "leaves a process running")
    if call.name not in ("sudo", "doas"):
        return risk | inner
    inverses = tuple(Inverse(f"sudo {each.command}", each.needless_if) for each in inner.inverses)
    rights = Risk(Tier.MEDIUM) if inner.tier else asking("it reads with another user's rights")
    return risk | replace(inner, inverses=inverses, elevated=True, needs_host=True) | rights


def _script(call: Call, rate_script: RateScript) -> Risk:
    if call.name in ("eval", "watch", "su"):
        text = " ".join(
            arg for arg in call.args if call.name == "eval" or not re.fullmatch(r"-\w*|[\d.]+", arg)
        )
        return unknown(f"`{call.name}`") | rate_script(text.replace(UNSEEN, "$unseen"), call.directories)
    operands = call.only_with("-c -e -u -x", stop_at_operand=True)
    if not call.has("-c"):
        is_piped = not call.operands() or call.has("-s") or call.operands() == [UNSEEN]
        return unknown("a script") | (lasting(Tier.HIGH, "runs whatever it is fed") if is_piped else HARMLESS)
    risk = worst(
        rate_script(text.replace(UNSEEN, "$unseen"), call.directories) for text in call.operands()[:1]
    )
    is_plain = (
        operands
        and call.name in ("sh", "bash", "dash")
        and call.args[0].startswith("-")
        and "c" in call.args[0]
    )
    return (
        risk
        if is_plain and UNSEEN not in call.operands()[0]
        else risk | unknown(f"this use of `{call.name}`")
    )


def _find(call: Call, rate_script: RateScript) -> Risk:
    args = list(call.args)
    risk = HARMLESS if call.is_known else unknown("`find` with arguments that are not known yet")
    while args and args[0] in ("-H", "-L", "-P"):
        args.pop(0)
    first_test = next((place for place, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    roots, rest = args[:first_test] or ["."], iter(args[first_test:])
    for arg in rest:
        if arg == "-delete":
            risk |= changing(call, roots, "deletes files under") | FREES_SPACE
            risk |= unknown("`find` following links") if {"-L", "-follow"} & {*call.args} else HARMLESS
        elif arg in FIND_WRITES:
            risk |= unknown(f"`find {arg}`")
        elif arg in FIND_RUNS:
            words: list[str] = []
            for word in rest:
                if word == ";" or (word == "+" and words[-1:] == [UNSEEN]):
                    break
                words.append(UNSEEN if "{}" in word else word)
            # As a value of -name, say, `-exec` is no action, and what follows it still is.
            hides_action = {"-delete", *FIND_WRITES, *FIND_RUNS} & {*words}
            risk |= (
                rate_call(call.running(words), rate_script)
                if words and not hides_action
                else unknown("this `find`")
            )
    return risk
