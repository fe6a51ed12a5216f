"""The environment inside the sandbox: an allow-list, never the user's own."""

import os
import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

import uv

from felix.sandbox.indexes import configured_indexes
from felix.sandbox.toolchains import rustup_home

ALWAYS = (
    *("LANG", "LANGUAGE", "LC_*", "TZ", "USER", "LOGNAME", "PYENV_ROOT", "PYENV_VERSION", "NVM_DIR"),
    *("GOROOT", "JAVA_HOME", "RUSTUP_TOOLCHAIN", "ASDF_DATA_DIR", "DEVELOPER_DIR", "SDKROOT"),
)
CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"),
)
PROXIES = tuple(
    spelling
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
    for spelling in (name, name.lower())
)
INDEXES = (
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "UV_INDEX", "UV_DEFAULT_INDEX"),
    *("UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "NPM_CONFIG_REGISTRY", "npm_config_registry"),
    *("YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY", "GOPROXY", "GOSUMDB", "GOPRIVATE", "GOFLAGS"),
)
CACHES = {
    "XDG_CACHE_HOME": "xdg",
    "UV_CACHE_DIR": "uv",
    "UV_PYTHON_INSTALL_DIR": "uv-python",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "pnpm_config_store_dir": "pnpm",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "YARN_CACHE_FOLDER": "yarn",
    "CARGO_HOME": "cargo",
    "GOMODCACHE": "go-modules",
    "GOCACHE": "go-build",
}
FIXED = {
    "CI": "true",
    "TERM": "dumb",
    "PYTHONUNBUFFERED": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_PAGER": "cat",
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    # The cache is a separate mount, and a link into it would let one ticket edit another's packages.
    "UV_LINK_MODE": "copy",
    "UV_SYSTEM_CERTS": "true",
}


def inherited(patterns: Iterable[str]) -> dict[str, str]:
    patterns = tuple(patterns)
    return {name: value for name, value in os.environ.items() if any(fnmatchcase(name, p) for p in patterns)}


def search_path() -> str:
    """The user's PATH, then Felix's own Python and uv for a machine that has no others."""
    own = [str(Path(sys.executable).parent), str(Path(uv.find_uv_bin()).parent)]
    entries = [*os.environ.get("PATH", os.defpath).split(os.pathsep), *own]
    return os.pathsep.join(dict.fromkeys(entry for entry in entries if Path(entry).is_absolute()))


def certificate_paths() -> list[Path]:
    return [Path(value) for value in inherited(CERTIFICATES).values() if Path(value).is_absolute()]


def environment(*, worktree: Path, cache: Path, network: bool, granted: Iterable[str]) -> dict[str, str]:
    variables = {"LANG": "C.UTF-8", "RUSTUP_HOME": str(rustup_home(Path.home()))} | inherited(ALWAYS) | FIXED
    variables |= {name: str(cache / directory) for name, directory in CACHES.items()}
    if any(worktree.glob("pnpm-*.yaml")):
        # How pnpm 10 and earlier are told. npm warns of it on every call.
        variables["npm_config_store_dir"] = variables["pnpm_config_store_dir"]
    if network:
        variables |= configured_indexes(Path.home()) | inherited((*CERTIFICATES, *PROXIES, *INDEXES))
        if (index := variables.get("PIP_INDEX_URL")) and "UV_INDEX_URL" not in variables:
            variables.setdefault("UV_DEFAULT_INDEX", index)
    return variables | {name: os.environ[name] for name in granted if name in os.environ}
