"""grep, sort, sed and awk, whose scripts and options decide whether they only read."""

import re

from felix.domain.text import word_list
from felix.ops.gate.call import Call, Rule
from felix.ops.gate.places import changing, creating, reading
from felix.ops.gate.risk import Risk, unknown

SED_ADDRESS = r"(?:\d+|\$|/(?:[^/\\\[\n]|\\.|\[[^/\\\]\n]+\])*/I?)"
SED_PART = r"(?:(?!(?P=d))[^\\\[\n]|\\.|\[(?:(?!(?P=d))[^\\\]\n])+\])*"
SED_STEP = re.compile(
    rf"\s*(?:{SED_ADDRESS}(?:,\+?{SED_ADDRESS})?)?\s*!?\s*(?:[pdq=]|s(?P<d>[/|#,:@]){SED_PART}(?P=d){SED_PART}(?P=d)[gIip\d]*)\s*(?:;|$)"
)


def _searcher(call: Call) -> Risk:
    if call.name == "rg" and (not call.is_known or call.has("--pre", "--hostname-bin")):
        return unknown("this use of `rg`")
    valued = word_list("-e -f -m -A -B -C -d -g -t --regexp --file --include --exclude")
    options, operands = call.split(
        *(each for each in valued if call.name == "rg" or each not in ("-g", "-t"))
    )
    files = (
        operands if call.has("--regexp", "--file") or {"-e", "-f"} & dict(options).keys() else operands[1:]
    )
    is_recursive = call.name == "rg" or call.has(
        "-r", "-R", "-d", "--recursive", "--dereference-recursive", "--directories"
    )
    files = [
        *(files or ["."] * is_recursive),
        *(value for name, value in options if name in ("-f", "--file")),
    ]
    return reading(call, files, recursive=is_recursive)


def _sort(call: Call) -> Risk:
    options, operands = call.split("-o", "-k", "-t", "-S", "-T", "--output", "--key", "--field-separator")
    if not call.is_known or call.has("--compress-program", "--files0-from"):
        return unknown("this use of `sort`")
    outputs = [
        value or "\0"
        for name, value in options
        if name == "-o" or (len(name) > 2 and "--output".startswith(name))
    ]
    return reading(call, operands) | creating(call, outputs, "writes")


def _sed(call: Call) -> Risk:
    options, operands = call.split("-e", "--expression")
    in_place = [arg for arg in call.args if re.fullmatch(r"-[nEr]*i(\.\w+)?|--in-place(=\.\w+)?", arg)]
    rest = call.running([call.name, *(arg for arg in call.args if arg not in in_place)])
    scripts = [value for name, value in options if name in ("-e", "--expression")] or operands[:1]
    files = operands if any(name in ("-e", "--expression") for name, _ in options) else operands[1:]
    is_plain = rest.only_with("-n -E -r -s -u --quiet --regexp-extended", "-e --expression") is not None
    if not call.is_known or not is_plain or not all(map(_only_prints, scripts)):
        return unknown("this `sed` script")
    if not in_place:
        return reading(call, files)
    copies = [f"{name}{suffix}" for name in files for arg in in_place for suffix in re.findall(r"\.\w+", arg)]
    return changing(call, [*files, *copies], "edits", follows=False)


def _only_prints(script: str) -> bool:
    position = 0
    while position < len(script) and (step := SED_STEP.match(script, position)):
        position = step.end()
    return position == len(script) and "\n" not in script


def _awk(call: Call) -> Risk:
    operands = call.only_with("", "-F -v", stop_at_operand=True)
    if not operands or not call.is_known:
        return unknown("this use of `awk`")
    program = operands[0]
    # `>` compares, unless it follows a print. A string may hide a `;`, so after one, any `>` counts.
    redirects = re.search(
        r"print.*>" if re.search(r"print.*[\"/#\n].*>", program, re.DOTALL) else r"print[^;}]*>",
        program,
        re.DOTALL,
    )
    if (
        redirects
        or "|" in program.replace("||", "")
        or re.search(r"system|getline|ARGV|SYMTAB|@|\\\n", program)
    ):
        return unknown("this `awk` program")
    return reading(call, operands[1:])


TEXT_TOOLS: dict[str, Rule] = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep", "rg"), _searcher),
    **dict.fromkeys(("awk", "gawk", "mawk"), _awk),
    "sort": _sort,
    "sed": _sed,
}
