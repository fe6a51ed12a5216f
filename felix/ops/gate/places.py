"""What it means to read or change a given path."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

from felix.domain.text import some, word_list
from felix.home.paths import Home
from felix.home.spare import roots
from felix.ops.gate.call import UNSEEN, Call
from felix.ops.gate.risk import HARMLESS, Risk, Tier, asking, lasting, unknown, worst

SECRET_DIRECTORIES = set(
    word_list(
        ".ssh .gnupg .aws .azure .kube gcloud gh .password-store keyrings Keychains secrets .claude "
        "wireguard system-connections"
    )
)
SECRET_NAMES = (
    *word_list(".env .env.* *.env .envrc .netrc .pgpass .npmrc .pypirc .git-credentials .my.cnf .htpasswd"),
    *word_list(
        "*.key *key.pem privkey* *.p12 *.pfx *.jks *.keytab *.kdbx id_rsa* id_ecdsa* id_ed25519* "
        "id_dsa* ssh_host_*_key"
    ),
    *word_list(
        "*credential* *secret* *token* *password* shadow shadow- gshadow* .*_history *.tfstate .claude.json"
    ),
    *("environ", "kcore", "mem", "Cookies", "cookies.sqlite", "Login Data", "logins.json"),
)
HARMLESS_NAMES = word_list("*.pub *.example *.sample known_hosts *.py *.js *.ts *.go *.rs *.md")
SINKS = re.compile(r"/dev/(null|stdout|stderr|fd/[012])")
VITAL = word_list(
    "/boot /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /System /dev /proc /sys /etc/ssh "
    "/etc/pam.d /etc/sudoers.d"
)
VITAL_FILES = ("/etc/passwd", "/etc/group", "/etc/shadow", "/etc/sudoers", "/etc/fstab", "/etc/crypttab")
WHOLE = word_list(
    "/etc /usr/local /opt /srv /home /tmp /var/lib /var/log /var/lib/docker /var/lib/postgresql "
    "/var/lib/mysql /Applications /Library"
)
MOST_SEARCHED = 20_000


def is_secret(path: Path) -> bool:
    if any(fnmatch(path.name, pattern) for pattern in HARMLESS_NAMES):
        return False
    is_login = path.parts[-2:] == (".docker", "config.json") or path.is_relative_to("/etc/ssl/private")
    is_named = any(fnmatch(path.name, pattern) for pattern in SECRET_NAMES)
    return is_login or is_named or not SECRET_DIRECTORIES.isdisjoint(path.parts) or _is_own_key(path)


def reading(call: Call, names: list[str], *, recursive: bool = False) -> Risk:
    """For a program that prints what these files hold."""
    if any(UNSEEN in name for name in names):
        return asking(f"which files `{call.name}` reads is known only when it runs")
    paths = [each for path in call.paths(*names) for each in (path, Path(os.path.realpath(path)))]
    if any(re.match(r"/dev/(tcp|udp)/", str(path)) for path in paths):
        return asking("it opens a network connection")
    if found := next((path for path in paths if is_secret(path) or path.is_block_device()), None):
        return asking(f"it reads {found}, which may hold credentials")
    return worst(map(_searching, set(paths))) if recursive else HARMLESS


def changing(
    call: Call,
    names: list[str],
    does: str,
    tier: Tier = Tier.MEDIUM,
    *,
    follows: bool = True,
    only_modes: bool = False,
) -> Risk:
    """`follows` is for a program that changes what a link points to."""
    if any(UNSEEN in name for name in names):
        return unknown(f"`{call.name}` with arguments that are not known yet")
    if not (names := [name for name in names if not SINKS.fullmatch(name)]):
        return HARMLESS
    if any(re.match(r"/dev/(tcp|udp)/", name) for name in names):
        return Risk(Tier.MEDIUM, asks=("it opens a network connection",))
    located = call.paths(*names)
    through = call.paths(*(f"{name}/." for name in names if name.endswith(("/", "/."))))
    resolved = [Path(os.path.realpath(path)) for path in (located if follows else through)]
    paths = tuple(dict.fromkeys(resolved if follows else [*located, *resolved]))
    verb, does = does, f"{does} {some(names, 3)}"
    if vital := next(filter(_is_vital, paths), None):
        does, tier = f"{verb} {vital}, which the system, your logins or Felix depend on", Tier.HIGH
        if (
            len(vital.parts) < 3
            or vital.is_dir()
            or (vital.exists() and not vital.is_file())
            or vital.parts[1] in ("proc", "sys")
        ):
            return lasting(tier, does)
    risk = Risk(tier, does=(does,), writes=(f"{call.name} {does}",))
    return risk | (Risk(modes=paths) if only_modes else Risk(files=paths))


def creating(call: Call, names: list[str], does: str) -> Risk:
    """Low if nothing is there yet, and it is no place from which the system runs things."""
    hidden_at_home = f"{Path.home().resolve()}/."
    is_new = not any(
        os.path.lexists(path)
        or str(path).startswith(hidden_at_home)
        or re.search(r"^/etc/|/\.[^/]*(rc|profile)$|cron|systemd|autostart|Launch|/bin/|/hooks/", str(path))
        for path in call.paths(*names)
    )
    return changing(call, names, does, Tier.LOW if is_new else Tier.MEDIUM)


def _searching(root: Path) -> Risk:
    seen = 0
    for directory, _, names in os.walk(root):
        if found := next(filter(is_secret, (Path(directory, name) for name in names)), None):
            return asking(f"it reads {found}, which may hold credentials")
        if (seen := seen + len(names) + 1) > MOST_SEARCHED:
            return asking(f"it reads all of {root}, which is too large to check for credentials")
    return HARMLESS


def _is_own_key(path: Path) -> bool:
    return path.name in ("keys.json", "access-key", "people.json") or (
        "undo" in path.parts and any(map(path.is_relative_to, roots(Home.locate())))
    )


def _is_vital(path: Path) -> bool:
    if path.is_relative_to("/dev/shm") and len(path.parts) > 3:
        return False
    home, own = Path.home().resolve(), Home.locate()
    inside: tuple[str | Path, ...] = (
        *map(os.path.realpath, VITAL),
        *VITAL,
        *VITAL_FILES,
        own.data,
        home / ".ssh",
        home / ".gnupg",
    )
    around: tuple[str | Path, ...] = (*inside, *WHOLE, *map(os.path.realpath, WHOLE), home, own.workspace)
    is_someones_home = str(path.parent) in ("/home", "/Users")
    return (
        is_someones_home
        or any(map(path.is_relative_to, inside))
        or any(Path(each).is_relative_to(path) for each in around)
    )
