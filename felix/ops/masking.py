"""A machine's files and processes hold secrets that Felix was never told of."""

import os
import re

from felix.domain.redaction import MASK, Redactor
from felix.home.keys import Keys
from felix.home.paths import Home
from felix.sandbox.secrets import PLACEHOLDERS, SECRET_NAME, granted_secrets

_NAME = (
    r"(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|_key|_pass|_pwd|_auth)"
    r"(?:_base|_hash|_value)?"
)
_VALUE = r"""("[^"\n]{4,}"|'[^'\n]{4,}'|[^\s"',;&]{4,})"""
# Each has two groups: a label, and its secret.
_SHAPES = (
    rf"""({_NAME}["']?\]?[ \t]*(?:=>|:=|[=:])[ \t]*){_VALUE}""",  # PASSWORD=x, "api_key": "x"
    rf"""({_NAME}["'](?:,[ \t]*|[ ]value=)(?=["'])){_VALUE}""",  # define('DB_PASSWORD', 'x')
    rf"({_NAME}>)([^<\n]{{4,500}})(?=</)",
    rf"(--(?:password|token|api-key) |\b(?:bearer|authorization: basic|requirepass|masterauth) +){_VALUE}",
    rf"(\b(?:mysql|mariadb)\w*\b[^\n]{{0,200}}? (?-i:-p)){_VALUE}",
    r"(\bcookie:[ \t]*[\w.-]+=)([^\r\n]{4,})",
    r"(://[^/@:\s]*:)([^/\s]+)(?=@)",
)
LABELLED = re.compile("|".join(_SHAPES), re.IGNORECASE)
NO_SECRET = re.compile(r"(?i)true|false|null|none|[/$<\[].*")
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*-----|\Z)", re.DOTALL)
NEEDED = ("SSH_AUTH_SOCK", "XAUTHORITY", "PWD", "OLDPWD")


def secret_variables() -> list[str]:
    return [
        name
        for name in os.environ
        if (SECRET_NAME.search(name) or name == "FELIX_NOTIFY") and name not in NEEDED
    ]


class Masker(Redactor):
    def __init__(self, home: Home) -> None:
        super().__init__()
        own = home.data / "access-key"  # Not `access_key`, which would write to a disk that may be full.
        self.learn(
            *Keys(home).every_secret(),
            *granted_secrets([], secret_variables()),
            own.read_text().strip() if own.exists() else None,
        )

    def __call__(self, text: str) -> str:
        return LABELLED.sub(_masked, super().__call__(PRIVATE_KEY.sub(MASK, text)))


def _masked(found: re.Match[str]) -> str:
    label, value = filter(None, found.groups())
    bare = value.strip("\"'")
    return (
        found[0]
        if NO_SECRET.fullmatch(bare) or bare.lower() in PLACEHOLDERS
        else label + value.replace(bare, MASK)
    )
