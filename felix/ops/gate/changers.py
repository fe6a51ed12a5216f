"""Programs that change files and processes."""

import os
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from felix.ops.gate.call import Call, Rule
from felix.ops.gate.places import MOST_SEARCHED, changing, creating, reading
from felix.ops.gate.risk import HARMLESS, Risk, Tier, lasting, unknown

FREES_SPACE = Risk(frees_space=True)
DESTRUCTIVE = {
    "rewrites a disk or its layout": (
        "dd mkfs mke2fs mkswap wipefs fdisk sfdisk gdisk sgdisk parted blkdiscard shred cryptsetup "
        "lvremove vgremove fsck e2fsck"
    ),
    "stops or restarts the machine": "shutdown reboot poweroff halt init telinit",
    "changes who can log in": "useradd userdel usermod deluser groupdel passwd chpasswd visudo",
}
FIREWALLS = {
    "iptables": r"(-t \w+ )?-[nv]*[LS][nv]*( -[nv]+| --line-numbers| [A-Z]+)*",
    "nft": r"list( \w+)+",
    "ufw": r"status( \w+)?",
    "firewall-cmd": r"--(state|list-[\w-]+)",
}


def _simple(flags: str, valued: str, does: str, *, follows: bool = True, also: Risk = HARMLESS) -> Rule:
    def rule(call: Call) -> Risk:
        risk = changing(call, call.operands(*valued.split()), does, follows=follows) | also
        return risk if call.only_with(flags, valued) else risk | unknown(f"this use of `{call.name}`")

    return rule


def _remove(call: Call) -> Risk:
    if call.has("--no-preserve-root") or (not call.is_known and call.has("-r", "-R", "--recursive")):
        return lasting(Tier.HIGH, "deletes whole directories that are not known yet")
    return _simple(
        "-f -r -R -d -v --force --recursive --verbose --one-file-system",
        "",
        "deletes",
        follows=False,
        also=FREES_SPACE,
    )(call)


def _make(call: Call) -> Risk:
    flags, valued = {
        "mkdir": ("-p -v --parents", "-m --mode"),
        "touch": ("-c -a -m", "-d -t"),
        "tee": ("-a --append", ""),
    }[call.name]
    if (names := call.only_with(flags, valued)) is None:
        return unknown(f"this use of `{call.name}`") | changing(call, call.operands(), "writes")
    if call.name == "mkdir" and call.is_known:
        # Undo must remove the parents that it makes too, and must not copy one that is there.
        missing = [
            [str(each) for each in (path, *path.parents) if not os.path.lexists(each)]
            for path in call.paths(*names)
        ]
        new = [each[-1] for each in missing if each]
        return creating(call, new, "creates") if new else Risk(Tier.LOW, does=("creates nothing new",))
    return creating(call, names, "writes")


def _transfer(call: Call) -> Risk:
    """`cp`, `mv` and `ln`."""
    names = call.only_with("-a -f -n -p -r -R -s -v --force --archive --recursive --symbolic")
    if not names or len(names) < 2 or not call.is_known:
        return unknown(f"this use of `{call.name}`") | changing(
            call, call.operands(), "changes", follows=False
        )
    *sources, target = names
    is_into = any(path.is_dir() for path in call.paths(target)) and not (call.name == "ln" and call.has("-n"))
    targets = (
        [str(Path(target, Path(source).name)) if not source.endswith("/.") else target for source in sources]
        if is_into
        else [target]
    )
    # A copy or a link under another name would get round the check on reading.
    risk = reading(call, sources, recursive=call.name != "ln")
    makes_link = call.name == "ln" or call.has("-s", "--symbolic")
    risk |= Risk(moves_links=makes_link or any(map(_holds_link, call.paths(*sources, *targets))))
    if call.name == "cp" and any(path.is_dir() and _holds_link(path) for path in call.paths(*targets)):
        risk |= unknown("copying into a directory that holds links")
    if call.name == "mv":
        volumes = {
            path.parent.stat().st_dev for path in call.paths(*sources, *targets) if path.parent.exists()
        }
        return (
            risk
            | changing(call, [*sources, *targets], "moves", follows=False)
            | Risk(frees_space=len(volumes) > 1)
        )
    return risk | (
        creating(call, targets, "copies to")
        if call.name == "cp"
        else changing(call, targets, "links", follows=False)
    )


def _holds_link(path: Path) -> bool:
    return path.is_symlink() or any(each.is_symlink() for each in islice(path.rglob("*"), MOST_SEARCHED))


def _permissions(call: Call) -> Risk:
    words = [arg for arg in call.args if arg not in ("-R", "-v", "-c", "-f", "--recursive", "--")]
    if (
        len(words) < 2
        or not call.is_known
        or any(word.startswith("-") for word in words[call.name == "chmod" :])
        or words[0].startswith("--")
    ):
        return unknown(f"this use of `{call.name}`") | changing(
            call, call.operands()[1:], "changes", only_modes=True
        )
    mode, *names = words
    if call.name != "chmod":
        return changing(call, names, "changes the owner of", only_modes=True)
    is_setid = re.search(r"[+=][rwxX]*s|^0*[2-7][0-7]{3}$", mode)
    is_wide = (
        re.search(r"[2367]$|(^|,)[ugoa]*[oa][ugoa]*[+=]\w*w", mode)
        or "-R" in call.args
        or "--recursive" in call.args
    )
    tier = Tier.HIGH if is_setid else Tier.MEDIUM if is_wide else Tier.LOW
    return changing(call, names, "changes the mode of", tier, only_modes=True)


def _compress(call: Call) -> Risk:
    if (
        call.name == "gzip"
        and call.args[:1] in (("-l",), ("-t",))
        and call.only_with("-l -t -v")
        and call.is_known
    ):
        return HARMLESS
    if not (names := call.only_with("-f -v -9 -1")):
        return unknown(f"this use of `{call.name}`")
    return (
        changing(call, [*names, *(f"{name}.gz" for name in names)], "compresses", follows=False) | FREES_SPACE
    )


def _kill(call: Call) -> Risk:
    if (
        call.name == "kill"
        and call.is_known
        and call.args[:1] in (("-0",), ("-l",))
        and all(map(str.isdecimal, call.args[1:]))
    ):
        return Risk(needs_host=True)
    if call.name == "fuser" and call.is_known and not call.has("-k", "--kill"):
        return Risk(needs_host=True)
    if call.args[:1] in (("-s",), ("-n",)):
        signals = 2
    else:
        signals = int(len(call.args) > 1 and call.args[0].startswith("-"))
    targets = [arg for arg in call.args[signals:] if arg != "--"]
    if call.name == "kill":
        ours = {"0", "1", str(os.getpid()), str(os.getppid())}
        is_wide = any(target.lstrip("0+") in {*ours, ""} or target.startswith("-") for target in targets)
    else:
        is_wide = call.has("-v", "-u", "-U", "-m", "--inverse", "--user") or any(
            re.fullmatch(r"\W*|systemd|init|sshd|launchd", each) for each in call.operands() or [""]
        )
    risk = (
        lasting(Tier.HIGH, "ends a whole group of processes, or one that the system needs")
        if is_wide
        else lasting(Tier.MEDIUM, "ends a process")
    )
    return (
        risk if call.is_known else replace(risk, asks=("which process it ends is known only when it runs",))
    )


def _firewall(call: Call) -> Risk:
    is_listing = re.fullmatch(FIREWALLS[call.name], " ".join(call.args))
    return Risk(needs_host=True) if is_listing else lasting(Tier.HIGH, "changes the firewall")


CHANGERS: dict[str, Rule] = {
    **{
        name: lambda _, does=does: lasting(Tier.HIGH, does)
        for does, names in DESTRUCTIVE.items()
        for name in names.split()
    },
    **dict.fromkeys(FIREWALLS, _firewall),
    **dict.fromkeys(("mkdir", "touch", "tee"), _make),
    **dict.fromkeys(("cp", "mv", "ln"), _transfer),
    **dict.fromkeys(("chmod", "chown", "chgrp"), _permissions),
    **dict.fromkeys(("kill", "pkill", "killall", "fuser"), _kill),
    **dict.fromkeys(("rmdir", "unlink"), _simple("-v", "", "deletes", follows=False)),
    "rm": _remove,
    "gzip": _compress,
    "truncate": _simple("-c", "-s --size", "cuts short", also=FREES_SPACE),
}
