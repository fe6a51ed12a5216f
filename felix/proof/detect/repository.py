from felix.git.clone import Clone
from felix.proof.detect.base import Commands, Package
from felix.proof.detect.others import detect_go, detect_make, detect_node, detect_rust
from felix.proof.detect.python import detect_python


def detect(clone: Clone, commit: str, *, guess_checks: bool = True) -> Commands:
    """`guess_checks` is False when the user gave the test command, which then needs no runner installed."""
    package = Package(frozenset(clone.files(commit)), lambda path: clone.read(commit, path))
    found = [
        detect_python(package, guess_checks=guess_checks),
        *(detector(package) for detector in (detect_node, detect_go, detect_rust)),
    ]
    checks = [check for each in found for check in each.checks] or detect_make(package).checks
    return Commands([command for each in found for command in each.setup], checks)
