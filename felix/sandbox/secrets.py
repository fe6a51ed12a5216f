"""Which of the values that a project is granted are secrets. `DEBUG=true` is not, and must stay readable."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from dotenv.parser import parse_stream

from felix.sandbox.environment import INDEXES, PROXIES, inherited

SECRET_NAME = re.compile(
    r"KEY|TOKEN|SECRET|PASS|PWD|(^|_)PW($|_)|CREDENTIAL|AUTH|PRIVATE|SALT|SIGN|DSN|WEBHOOK", re.IGNORECASE
)
URL_PASSWORD = re.compile(r"://(?:[^/@:\s]*:)?([^/@\s]+)@")
RANDOM_LOOKING = re.compile(r"(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{20,200}")
TOKEN = re.compile(r"[A-Za-z0-9]{20,200}")
NPM_LOGIN = re.compile(r"(?:_authToken|_auth|_password|\bpassword)[ =:]+\"?([^\s\"]+)")
WORD = re.compile(r"[A-Za-z]{0,19}|\w{1,4}|\d+")
# The passwords of local databases and of examples. Masking them would garble ordinary text.
PLACEHOLDERS = {
    *("password", "passwd", "secret", "postgres", "changeme", "example", "default", "development", "testing"),
    *("localhost", "enabled", "disabled", "required", "bearer", "public", "private", "minioadmin", "123456"),
}
READ_BYTES = 1_000_000


def granted_secrets(files: Iterable[Path], variables: Iterable[str]) -> set[str]:
    found = set(_secrets_among(inherited(variables)))
    found |= {each for url in inherited((*PROXIES, *INDEXES)).values() for each in _passwords(url)}
    for file in files:
        with file.open(encoding="utf-8", errors="replace") as opened:
            text = opened.read(READ_BYTES)
        settings = {line.key: line.value or "" for line in parse_stream(io.StringIO(text)) if line.key}
        found |= set(_secrets_among(settings))
        found |= set(NPM_LOGIN.findall(text))
        # Not every file is a .env: a key may be JSON or PEM.
        found |= {
            word
            for word in re.split(r"[\s\"',:]+|\\n|(?<=[A-Z])=", text)
            if RANDOM_LOOKING.fullmatch(word) and not _is_words(word)
        }
    return {secret for secret in found if secret.lower() not in PLACEHOLDERS}


def _secrets_among(values: Mapping[str, str]) -> Iterator[str]:
    for name, value in values.items():
        yield from _passwords(value)
        yield from (part for part in re.split(r"[/?&=]", value) if TOKEN.fullmatch(part))
        is_address = "://" in value or value.startswith(("/", "./", "~/"))
        if not is_address and (SECRET_NAME.search(name) or not _is_words(value)):
            yield from (value, *value.splitlines())


def _is_words(value: str) -> bool:
    return all(map(WORD.fullmatch, re.split(r"[\s/.,:@_-]", value)))


def _passwords(url: str) -> list[str]:
    return [spelling for found in URL_PASSWORD.findall(url) for spelling in (found, unquote(found))]
