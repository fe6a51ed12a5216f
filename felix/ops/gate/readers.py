"""Programs that inspect. Many can also write, given some option, and then they do not count as readers."""

import os
import re

from felix.domain.text import word_list
from felix.ops.gate.call import Call, Rule
from felix.ops.gate.places import reading
from felix.ops.gate.risk import HARMLESS, Risk, Tier, lasting, unknown
from felix.ops.gate.text_tools import TEXT_TOOLS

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


def _journalctl(call: Call) -> Risk:
    if call.has("--vacuum-size", "--vacuum-time", "--vacuum-files", "--rotate"):
        return lasting(Tier.MEDIUM, "deletes old logs")
    return _reader(
        *word_list(
            "--flush --sync --relinquish-var --smart-relinquish-var --setup-keys --update-catalog "
            "--cursor-file"
        ),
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
    **TEXT_TOOLS,
    **dict.fromkeys(VERSIONED.split(), _exactly("--version")),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("du", "wc"), _reader("--files0-from")),
    "apt-cache": _subcommands(
        "policy show search depends rdepends madison",
        *word_list("-o -c -p -s --option --config-file --pkg-cache --src-cache"),
    ),
    "base64": _reader("-o", "--output", prints=True),
    "lsof": _reader("-D", risk=HOST),
    "wait": _exactly(""),
    "printf": _printf,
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
        *word_list(
            "-c -C -D -E -n -F --clear --read-clear --console-off --console-on --console-level --file"
        ),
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
