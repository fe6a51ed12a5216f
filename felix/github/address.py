import os
from urllib.parse import urlsplit


def api_url() -> str:
    return (os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")


def web_host() -> str:
    """The host of the repositories that this API serves."""
    return (urlsplit(api_url()).hostname or "").removeprefix("api.")
