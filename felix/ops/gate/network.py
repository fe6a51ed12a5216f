"""Programs that speak to a host. Even a name that is only looked up can carry data off the machine."""

import re

from felix.ops.gate.call import Call, Rule
from felix.ops.gate.places import creating, reading
from felix.ops.gate.risk import HARMLESS, Risk, Tier, asking, lasting, unknown, worst

LOCAL = r"(localhost|127(\.\d{1,3}){3}|0\.0\.0\.0|\[::1\]|::1)"
LOCAL_URL = re.compile(rf"(https?://)?{LOCAL}(:\d+)?([/?][^\s\\]*)?")
CURL_FLAGS = (
    "-s -S -f -i -I -v -k -4 -6 -g -N -L --silent --show-error --fail --fail-with-body --include --head "
    "--verbose --insecure --location --compressed --http1.1 --http2 --ipv4 --ipv6 "
    "--retry-connrefused --version"
)
CURL_SENDS = ("-d", "--data", "--data-raw", "--data-binary", "--json", "-F", "--form", "-T", "--upload-file")
CURL_VALUED = (
    "-o --output -w --write-out -m --max-time --connect-timeout -H --header -A -X --request --retry "
    f"--retry-delay --noproxy --cacert {' '.join(CURL_SENDS)}"
)


def _reaching(*hosts: str) -> Risk:
    outside = [host for host in hosts if not LOCAL_URL.fullmatch(host)]
    return (
        asking(f"it sends something off this machine, to {outside[0].replace(chr(0), '…')}")
        if outside
        else HARMLESS
    )


def _curl(call: Call) -> Risk:
    urls = call.only_with(CURL_FLAGS, CURL_VALUED)
    options = call.split(*CURL_VALUED.split())[0]
    if (
        urls is None
        or not call.is_known
        or any(re.search(r"^@|%output\{", value) for name, value in options if name not in CURL_SENDS)
    ):
        return unknown("this use of `curl`")
    if not all(
        re.match(r"https?://|[\w.\[\]:-]+(:\d+)?(/|$)", url) and not re.match(r"(?!https?:)[a-zA-Z]+:/", url)
        for url in urls
    ):
        return unknown("`curl` with this protocol")
    risks = [
        _reaching(*urls),
        asking("a redirect could lead it off this machine")
        if call.has("--location") or ("-L", "") in options
        else HARMLESS,
    ]
    for name, value in options:
        if name in ("-o", "--output") and value != "-":
            risks.append(creating(call, [value], "writes"))
        elif name in CURL_SENDS or (name in ("-X", "--request") and value not in ("GET", "HEAD", "OPTIONS")):
            risks.append(lasting(Tier.MEDIUM, "sends a request that may change something"))
            risks.append(reading(call, [re.split(r"[@<]", value)[-1]]))
    return worst(risks)


def _wget(call: Call) -> Risk:
    urls = call.only_with(
        "-q -S --spider --quiet --server-response --max-redirect", "-O -T -t --timeout --tries"
    )
    outputs = [value for name, value in call.split("-O", "-T", "-t")[0] if name == "-O"]
    if (
        urls is None
        or not call.is_known
        or not (outputs or "--spider" in call.args)
        or not {*outputs} <= {"-", "/dev/null"}
    ):
        return unknown("this use of `wget`")
    return _reaching(*urls)


def _asks_hosts(flags: str, valued: str = "", *, needs: str | None = None, ports: int = 0) -> Rule:
    def rule(call: Call) -> Risk:
        operands = call.only_with(flags, valued)
        if not operands or not call.is_known or (needs and not call.has(needs)):
            return unknown(f"this use of `{call.name}`")
        return _reaching(*(each for each in operands[: len(operands) - ports] if not each.startswith("+")))

    return rule


def _getent(call: Call) -> Risk:
    database, *keys = call.args or [""]
    if database in ("passwd", "group", "services", "protocols"):
        return HARMLESS
    return _reaching(*keys) if "hosts" in database else asking(f"it reads the {database} database")


def _openssl(call: Call) -> Risk:
    line = " ".join(call.args)
    shown = (
        r"( -(noout|text|dates|enddate|startdate|subject|issuer|fingerprint|serial|checkend \d+|ext \w+))*"
    )
    if line in ("version", "--version") or re.fullmatch(
        rf"x509{shown}( -in [\w/.~+][\w/.~+-]*)?{shown}|verify( -CAfile)?( [\w/.][\w/.-]*)+", line
    ):
        return HARMLESS
    client = re.fullmatch(
        r"s_client -connect ([\w.:\[\]-]+)( -(servername [\w.-]+|showcerts|brief|verify_return_error))*", line
    )
    # Whatever is piped in is sent, and that may be a command for a local service.
    return (
        _reaching(client[1]) | asking("it opens a raw connection")
        if client
        else unknown("this use of `openssl`")
    )


NETWORK: dict[str, Rule] = {
    "curl": _curl,
    "wget": _wget,
    "getent": _getent,
    "openssl": _openssl,
    "ping": _asks_hosts("-4 -6 -n -q", "-c -W -w -t"),
    "nc": _asks_hosts("-z -v -n -4 -6 -u", "-w", needs="-z", ports=1),
    **dict.fromkeys(("dig", "host", "nslookup", "traceroute", "tracepath"), _asks_hosts("-4 -6 -n -x", "-t")),
    "pg_isready": lambda call: (
        _reaching(*(value for name, value in call.split("-h", "-p")[0] if name == "-h"))
        if call.only_with("-q", "-h -p") == []
        else unknown("this use of `pg_isready`")
    ),
}
