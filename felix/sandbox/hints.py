"""Name the grant that would cure a failure which the sandbox caused."""

import re
from pathlib import Path

from felix.sandbox.access import Access

NO_NETWORK = re.compile(
    r"Network is unreachable|Temporary failure in name resolution|Name or service not known"
    r"|Could not resolve host|EAI_AGAIN|ENETUNREACH|ENOTFOUND|dns error"
)
REFUSED = re.compile(r"Connection ?Refused|ECONNREFUSED", re.IGNORECASE)
PORT = re.compile(r"(?:(?:localhost|127\.0\.0\.1|::1)\]?['\"]?[:,] ?|port[ =])(\d{4,5})\b")
MISSING = re.compile(r"No such file|not found|ENOENT|Operation not permitted")
ABSOLUTE_PATH = re.compile(r"(?<![\w.])/[\w.@+-]+(?:/[\w.@+-]+)+")


def hint(output: str, access: Access, system: tuple[Path, ...]) -> str | None:
    tail = output[-20_000:]
    if not access.network and NO_NETWORK.search(tail):
        return "Only setup has the network in the sandbox. The project can grant it with --network."
    if not access.network and REFUSED.search(tail):
        ports = [port for port in PORT.findall(tail) if int(port) not in access.ports]
        port = ports[-1] if ports else "PORT"
        return (
            "The sandbox has its own loopback. If this needs a service on the host, grant "
            f"--allow-port {port}."
        )
    visible = (*access.sockets, *system, *access.readable, *access.writable, Path("/dev"), Path("/proc"))
    for line in filter(MISSING.search, tail.splitlines()):
        for path in map(Path, ABSOLUTE_PATH.findall(line[:1000])):
            # The same words whether or not the file exists: its existence is not the command's business.
            if not any(path.is_relative_to(root) for root in visible):
                grant = "--allow-socket" if re.search(r"\.sock|\.s\.PGSQL", path.name) else "--read"
                return f"The sandbox does not show {path}. If it is needed, grant it with {grant} {path}."
        if re.search(r"\.env\b", line):
            return "A worktree has only committed files. The project can copy one in with --copy .env."

    return None
