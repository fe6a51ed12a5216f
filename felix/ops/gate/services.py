"""systemd, Docker and package managers."""

import re
import shlex

from felix.domain.text import word_list
from felix.ops.gate.call import Call, Rule
from felix.ops.gate.risk import HARMLESS, Inverse, Risk, Tier, asking, lasting, unknown

SYSTEMD_READS = r"|status|show|cat|is-[\w-]+|list-[\w-]+|get-default"
SYSTEMD_FLAGS = (
    "--user --system --no-pager --no-legend --failed --all -a -l --full -q --quiet --now --value "
    "--plain --reverse"
)
# What undoes it, and the test that shows that it had nothing to do.
SYSTEMD_PAIRS = {
    "start": ("stop", "{} is-active"),
    "stop": ("start", "! {} is-active"),
    "enable": ("disable", "{} is-enabled"),
    "disable": ("enable", "! {} is-enabled"),
}
STOPS_THE_MACHINE = word_list("reboot poweroff halt kexec isolate rescue emergency suspend hibernate")
VITAL_UNITS = re.compile(
    r"(sshd?|dbus|systemd-.*|networking|NetworkManager|tailscaled)(\.\w+)?|.*\.target|.*[*?\[].*"
)
DOCKER_NOUNS = ("container", "image", "volume", "network", "system", "builder", "compose", "context")
DOCKER_READS = word_list(
    "ps ls list images inspect logs top port stats info version df diff history events show"
)
RUNNING = "docker inspect -f '{{{{.State.Running}}}}' {} | grep -q {}"


def _systemctl(call: Call) -> Risk:
    operands = call.only_with(SYSTEMD_FLAGS, "-p --property -t --type --state -n --lines -o --output")
    if operands is None or not call.is_known:
        return unknown("this use of `systemctl`")
    verb, *units = operands or [""]
    if re.fullmatch(SYSTEMD_READS, verb):
        return Risk(needs_host=True)
    if verb in STOPS_THE_MACHINE or any(map(VITAL_UNITS.fullmatch, units)):
        return lasting(Tier.HIGH, "could stop the machine, or cut you off from it")
    if verb in ("daemon-reload", "reset-failed", "reload"):
        return Risk(Tier.LOW, does=("reloads",))
    if verb in ("restart", "try-restart", "reload-or-restart", "mask", "unmask", "kill"):
        return lasting(Tier.MEDIUM, f"runs {verb} on a service")
    if verb not in SYSTEMD_PAIRS:
        return unknown(f"`systemctl {verb}`")
    program = "systemctl --user" if "--user" in call.args else "systemctl"
    verbs = [
        verb,
        *([{"enable": "start", "disable": "stop"}.get(verb, verb)] if "--now" in call.args else []),
    ]
    inverses = (
        Inverse(f"{program} {back} {unit}", f"{needless.format(program)} {unit}")
        for back, needless in map(SYSTEMD_PAIRS.__getitem__, verbs)
        for unit in map(shlex.quote, units)
    )
    return Risk(
        Tier.LOW if verb == "start" else Tier.MEDIUM, does=(f"{verb}s a service",), inverses=tuple(inverses)
    )


def _service(call: Call) -> Risk:
    return (
        _systemctl(call.running(["systemctl", *call.args[::-1]]))
        if len(call.args) == 2
        else unknown("this use of `service`")
    )


def _docker(call: Call) -> Risk:
    words = ["compose", *call.args] if call.name == "docker-compose" else list(call.args)
    if words in (["--version"], ["-v"]):
        return HARMLESS
    noun = words.pop(0) if words and words[0] in DOCKER_NOUNS else ""
    while noun == "compose" and words[:1] in (["-f"], ["-p"], ["--file"]):
        words = words[2:]
    if not words or words[0].startswith("-") or "\0" in words[0]:
        return unknown(f"this use of `{call.name}`")  # An option here could name another machine's engine.
    verb, rest = words[0], call.running(words)
    if verb in DOCKER_READS:
        is_elsewhere = rest.has("--host", "--context", "--config") or "-H" in rest.args
        return asking("it may reach another machine's engine") if is_elsewhere else Risk(needs_host=True)
    if (noun == "volume" and verb in ("rm", "prune", "remove")) or (
        verb in ("prune", "down", "rm") and rest.has("-v", "--volumes")
    ):
        return lasting(Tier.HIGH, "deletes Docker volumes, and the data in them")
    if not call.is_known:
        return unknown(f"`docker {verb}` with arguments that are not known yet")
    if verb in ("start", "stop") and noun != "compose" and (names := rest.only_with("", "-t --time")):
        back, state = ("stop", "true") if verb == "start" else ("start", "false")
        inverses = (
            Inverse(f"{call.name} {back} {name}", RUNNING.format(name, state).replace("docker", call.name, 1))
            for name in map(shlex.quote, names)
        )
        return Risk(
            Tier.LOW if verb == "start" else Tier.MEDIUM,
            does=(f"{verb}s a container",),
            inverses=tuple(inverses),
        )
    if verb in word_list("start stop restart kill pause unpause rm rmi prune down update"):
        return lasting(Tier.MEDIUM, " ".join(filter(None, ["runs Docker's", noun, verb])))
    return unknown(f"`docker {verb}`")


def _packages(call: Call) -> Risk:
    verb = " ".join(call.operands()[:2])
    if (
        call.is_known
        and call.only_with("--installed --version -v") is not None
        and re.fullmatch(r"|list( .*)?|cache dir", verb)
        and call.name in ("apt", "pip", "pip3", "npm")
    ):
        return HARMLESS
    if call.only_with("-y -q --yes --force") is None:
        return unknown(f"this use of `{call.name}`")
    if re.fullmatch(r"clean( all)?|autoclean|cleanup|cache (clean|purge|prune)", verb):
        return lasting(Tier.LOW, "empties a package cache")
    if re.match(r"(remove|purge|autoremove|erase|uninstall|dist-upgrade|full-upgrade)\b", verb):
        return lasting(Tier.HIGH, "removes packages")
    return unknown(f"this use of `{call.name}`")


SERVICES: dict[str, Rule] = {
    "systemctl": _systemctl,
    "service": _service,
    **dict.fromkeys(("docker", "podman", "docker-compose"), _docker),
    **dict.fromkeys(("apt", "apt-get", "dnf", "yum", "brew", "pip", "pip3", "npm", "uv"), _packages),
}
