"""The package indexes named in the user's own configuration files, which the sandbox does not show."""

import configparser
import re
import tomllib
from contextlib import suppress
from pathlib import Path

PIP_FILES = (".pip/pip.conf", ".config/pip/pip.conf", "Library/Application Support/pip/pip.conf")
NPM_REGISTRY = re.compile(r"^\s*((?:@[\w.-]+:)?registry)\s*=\s*(\S+)", re.MULTILINE)


def configured_indexes(home: Path) -> dict[str, str]:
    """As environment variables. An address that holds a login stays outside, like every other credential."""
    pip, found = configparser.RawConfigParser(), {}
    with suppress(configparser.Error):
        pip.read(["/etc/pip.conf", *(home / name for name in PIP_FILES)])
        found["PIP_INDEX_URL"] = pip.get("global", "index-url")
    with suppress(OSError, tomllib.TOMLDecodeError):
        uv = tomllib.loads((home / ".config/uv/uv.toml").read_text())
        defaults = [index.get("url") for index in uv.get("index", []) if index.get("default")]
        found["UV_DEFAULT_INDEX"] = next(iter(defaults), uv.get("index-url"))
    with suppress(OSError):
        found |= {
            f"npm_config_{name}": url for name, url in NPM_REGISTRY.findall((home / ".npmrc").read_text())
        }
    return {name: url for name, url in found.items() if url and not re.search(r"://[^/]*@", url)}
