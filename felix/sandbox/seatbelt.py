"""The sandbox on macOS."""

from pathlib import Path

from felix.sandbox.access import Access

PROGRAM = Path("/usr/bin/sandbox-exec")
SYSTEM = tuple(
    Path(name)
    for name in (
        *("/usr", "/bin", "/sbin", "/opt", "/nix", "/dev", "/System/Library", "/System/Cryptexes"),
        *("/System/Volumes/Preboot/Cryptexes", "/Library", "/Applications", "/private/etc"),
        *("/private/var/db/timezone", "/private/var/db/dyld", "/private/var/select"),
    )
)
SYSTEM_SECRETS = (Path("/Library/Keychains"), Path("/private/etc/ssh"))
BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow file-read-data (literal "/"))
(allow file-write* file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))"""
NETWORK = """(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SecurityServer")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))"""


def problem() -> str | None:
    return None if PROGRAM.exists() else f"{PROGRAM}, which is part of macOS, is missing."


def wrap(argv: list[str], access: Access) -> list[str]:
    """Paths travel as parameters, so none needs quoting. Of two rules for a path, the later wins."""
    rules: list[tuple[Path, str]] = [
        *((path, "allow file-read*") for path in (*SYSTEM, *access.readable)),
        *((path, "deny file-read-data") for path in (*SYSTEM_SECRETS, *access.hidden)),
        *((path, "allow file-read* file-write*") for path in (*access.writable, access.temporary)),
        *((path, "deny file-write*") for path in (*access.protected, access.git_pointer)),
    ]
    rules.sort(key=lambda rule: len(rule[0].parts))
    profile = [BASE, *(f'({rule} (subpath (param "P{index}")))' for index, (_, rule) in enumerate(rules))]
    if access.network:
        profile.append(NETWORK)
    if access.listens:
        profile.append(f'(allow network-bind network-inbound (local ip "localhost:{access.listens}"))')
    profile += [f'(allow network-outbound (remote ip "localhost:{port}"))' for port in access.ports]
    profile += [
        f'(allow network-outbound (literal (param "S{index}")))' for index in range(len(access.sockets))
    ]
    parameters = [f"-DS{index}={path.resolve()}" for index, path in enumerate(access.sockets)]
    parameters += [f"-DP{index}={path}" for index, (path, _) in enumerate(rules)]
    return [str(PROGRAM), "-p", "\n".join(profile), *parameters, "--", *argv]
