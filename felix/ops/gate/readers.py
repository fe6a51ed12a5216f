"""Programs that inspect. Many can also write, given some option, and then they do not count as readers."""

import os
import re

from felix.ops.gate.call import Call, Rule
from felix.ops.gate.places import changing, creating, reading
from felix.ops.gate.risk import HARMLESS, Risk, Tier, lasting, unknown

# No option or argument makes these change anything, or print what a file holds.
PLAIN = """
    : true false echo pwd sleep seq expr basename dirname realpath readlink which whereis type df uptime
    uname arch nproc free vmstat iostat mpstat lscpu lsmem lsblk lspci lsusb lsmod lsb_release getconf
    locale whoami logname who w last pidof pgrep printenv tty tr numfmt lsattr mountpoint sw_vers
    vm_stat apt-cache dpkg-query getenforce ulimit exit wait
"""
# In a user namespace, or on a read-only mount, these would report what is not so.
OF_THE_HOST = """
    test [ lsof netstat findmnt lslocks pstree
"""
OF_OWNERS = """
    ls stat namei id groups getfacl ps
"""
PRINTERS = """
    cat tac head tail cut nl od strings column paste comm cmp zcat bzcat xzcat base64 fold rev hexdump
    md5sum sha1sum sha256sum cksum
"""
SED_ADDRESS = r"(?:\d+|\$|/(?:[^/\\\[\n]|\\.|\[[^/\\\]\n]+\])*/I?)"
SED_PART = r"(?:(?!(?P=d))[^\\\[\n]|\\.|\[(?:(?!(?P=d))[^\\\]\n])+\])*"
SED_STEP = re.compile(
    rf"\s*(?:{SED_ADDRESS}(?:,\+?{SED_ADDRESS})?)?\s*!?\s*(?:[pdq=]|s(?P<d>[/|#,:@]){SED_PART}(?P=d){SED_PART}(?P=d)[gIip\d]*)\s*(?:;|$)"
)


def _reader(
    *writing: str,
    most_operands: int | None = None,
    valued: str = "",
    prints: bool = False,
    risk: Risk = HARMLESS,
) -> Rule:
    def rule(call: Call) -> Risk:
        operands = call.operands(*valued.split())
        has_too_many = most_operands is not None and len(operands) > most_operands
        if not call.is_known or call.has(*writing) or has_too_many:
            return unknown(f"this use of `{call.name}`")
        return risk | (reading(call, operands) if prints else HARMLESS)

    return rule


def _subcommands(names: str, *writing: str, valued: str = "", risk: Risk = HARMLESS) -> Rule:
    def rule(call: Call) -> Risk:
        first = next(iter(call.operands(*valued.split())), "-")
        is_reading = call.is_known and first in names.split() and not call.has(*writing)
        return risk if is_reading else unknown(f"this use of `{call.name}`")

    return rule


def _exactly(*uses: str, risk: Risk = HARMLESS) -> Rule:
    return lambda call: (
        risk
        if any(re.fullmatch(use, " ".join(call.args)) for use in uses)
        else unknown(f"this use of `{call.name}`")
    )


def _printer(call: Call) -> Risk:
    return reading(call, call.operands() if call.is_known else list(call.args))


def _searcher(call: Call) -> Risk:
    if call.name == "rg" and (not call.is_known or call.has("--pre", "--hostname-bin")):
        return unknown("this use of `rg`")
    valued = (
        "-e",
        "-f",
        "-m",
        "-A",
        "-B",
        "-C",
        "-d",
        "-g",
        "-t",
        "--regexp",
        "--file",
        "--include",
        "--exclude",
    )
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


def _journalctl(call: Call) -> Risk:
    if call.has("--vacuum-size", "--vacuum-time", "--vacuum-files", "--rotate"):
        return lasting(Tier.MEDIUM, "deletes old logs")
    return _reader(
        "--flush",
        "--sync",
        "--relinquish-var",
        "--smart-relinquish-var",
        "--setup-keys",
        "--update-catalog",
        "--cursor-file",
    )(call)


def _date(call: Call) -> Risk:
    operands = call.only_with("-u -R -I --utc --iso-8601 --rfc-3339", "-d --date -r")
    is_reading = call.is_known and operands is not None and all(each.startswith("+") for each in operands)
    return (
        HARMLESS if is_reading or call.args in (("-Iseconds",), ("-Is",)) else unknown("this use of `date`")
    )


def _git(call: Call) -> Risk:
    """Even `git status` runs programs that a repository's configuration names, so few uses are safe."""
    args = call.args[2:] if call.args[:1] == ("-C",) else call.args
    safe = r"--version|rev-parse( [-\w]+)+|branch( -[avr]+| --show-current)*|log( --oneline| -n ?\d+| -\d+)+"
    return HARMLESS if call.is_known and re.fullmatch(safe, " ".join(args)) else unknown("this use of `git`")


def _printf(call: Call) -> Risk:
    is_plain = (
        call.args and not call.args[0].startswith("-") and not re.search(r"\0|%[^a-zA-Z%]*n", call.args[0])
    )
    return HARMLESS if is_plain else unknown("this use of `printf`")


def _test(call: Call) -> Risk:
    """`-v` evaluates a subscript, which can run a command."""
    return HOST if call.is_known and "-v" not in call.args else unknown("this test")


HOST = Risk(needs_host=True)
OWNERS = Risk(needs_host=os.geteuid() != 0)
VERSIONED = """
    node npm python python3 pip pip3 java go cargo ruby php psql redis-cli nginx caddy openssl
"""

READERS: dict[str, Rule] = {
    **dict.fromkeys(PLAIN.split(), lambda _: HARMLESS),
    **dict.fromkeys(OF_THE_HOST.split(), lambda _: HOST),
    **dict.fromkeys(OF_OWNERS.split(), lambda _: OWNERS),
    **dict.fromkeys(PRINTERS.split(), _printer),
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep", "rg"), _searcher),
    **dict.fromkeys(("awk", "gawk", "mawk"), _awk),
    **dict.fromkeys(VERSIONED.split(), _exactly("--version")),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("du", "wc"), _reader("--files0-from")),
    "apt-cache": _subcommands(
        "policy show search depends rdepends madison",
        "-o",
        "-c",
        "-p",
        "-s",
        "--option",
        "--config-file",
        "--pkg-cache",
        "--src-cache",
    ),
    "base64": _reader("-o", "--output", prints=True),
    "lsof": _reader("-D", risk=HOST),
    "wait": _exactly(""),
    "printf": _printf,
    "sort": _sort,
    "sed": _sed,
    "date": _date,
    "git": _git,
    "journalctl": _journalctl,
    "uniq": _reader(most_operands=1, valued="-f -s -w", prints=True),
    "xxd": _reader("-r", most_operands=1, valued="-l -s -c -g", prints=True),
    "jq": lambda call: (
        _printer(call)
        | (reading(call, ["\0"]) if re.search(r"\b(import|include)\b", " ".join(call.args)) else HARMLESS)
    ),
    "diff": lambda call: (
        _reader("--from-file", "--to-file")(call) | reading(call, call.operands(), recursive=True)
    ),
    "file": _reader("-C", "-f", "-m", "--compile", "--files-from", "--magic-file"),
    "tree": _reader("-o", "-R", "--fromfile"),
    "top": _exactly(r"-(b ?-?n ?\d|n ?\d -b|l ?\d)( -[\w ]+%?\w*)?", risk=OWNERS),
    "ss": _reader("-K", "-D", "-F", "--kill", "--diag", "--filter", risk=HOST),
    "dmesg": _reader(
        "-c",
        "-C",
        "-D",
        "-E",
        "-n",
        "-F",
        "--clear",
        "--read-clear",
        "--console-off",
        "--console-on",
        "--console-level",
        "--file",
        risk=HOST,
    ),
    "hostname": _exactly("", "-[fIisd]"),
    "mount": _exactly("", "-l", r"-t \w+", risk=HOST),
    "swapon": _exactly("-s", "--show"),
    "crontab": _exactly("-l", risk=HOST),
    "umask": _exactly("", "-S"),
    "sysctl": _exactly("-a", r"(-n )?[a-z][\w.]*( [a-z][\w.]*)*"),
    "ip": _exactly(
        r"(-(4|6|br|brief|s|o|c|j) )*(a|addr|address|l|link|r|route|n|neigh|rule)"
        r"( (show|list|get)( [\w.:/-]+)*)?"
    ),
    "ifconfig": _exactly("", "-a", r"[a-z]+\d*"),
    "hostnamectl": _exactly("", "status"),
    "timedatectl": _exactly("", "status", "show", "timesync-status"),
    "resolvectl": _exactly("", "status", "statistics", "dns"),
    "loginctl": _exactly("", "list-sessions", "list-users"),
    "systemd-analyze": _exactly("", "time", "blame", "critical-chain"),
    "launchctl": _subcommands("list print", risk=HOST),
    "dpkg": _exactly(r"(-l|-L|-s|-S|--list|--audit)( [\w/.*+:][\w/.*+:-]*)*"),
    "rpm": _exactly(r"-q[afil]*( \w[\w/.+-]*)*"),
    "nginx": _exactly("-[vV]"),
    "java": _exactly("--?version"),
    "go": _exactly("version"),
}
