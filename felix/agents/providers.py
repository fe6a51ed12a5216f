"""Where the model services are, and whether OpenAI takes a key."""

import os
from urllib.parse import urlsplit

import requests

from felix.domain.errors import FelixError

NO_OPENAI_KEY = "There is no OpenAI API key. Add one in Settings, or with `felix keys set openai`."
NO_ANTHROPIC_KEY = "There is no Anthropic API key. Add one in Settings, or with `felix keys set anthropic`."
OLLAMA_PORT = 11434


def anthropic_url() -> str:
    return (os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com").rstrip("/")


def openai_url() -> str:
    return (os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1").rstrip("/")


def ollama_url() -> str:
    """OLLAMA_HOST is also where the server listens, so it may lack a scheme, a host or a port."""
    given = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/")
    if "://" in given:
        return given
    host, _, port = given.rpartition(":") if urlsplit(f"//{given}").port else (given, "", OLLAMA_PORT)
    return f"http://{'127.0.0.1' if host in ('', '0.0.0.0', '[::]') else host}:{port}"


def openai_models(key: str) -> list[str]:
    """Listing them is free, and checks the key."""
    try:
        answer = requests.get(
            f"{openai_url()}/models", headers={"Authorization": f"Bearer {key}"}, timeout=15
        )
        if answer.status_code == 401:
            raise FelixError("OpenAI rejected this API key: it is mistyped or revoked.")
        if not answer.ok:
            raise FelixError(f"OpenAI could not check the key ({answer.status_code}): {said_by(answer)}")
        return sorted(model["id"] for model in answer.json()["data"])
    except requests.RequestException as error:
        raise FelixError(f"OpenAI could not be reached at {openai_url()} to check the key.") from error


def said_by(answer: requests.Response) -> str:
    """The message of an error, which each service wraps in its own way."""
    match answer.json() if "json" in answer.headers.get("content-type", "") else None:
        case {"error": {"message": str(message)}} | {"error": str(message)}:
            return message
    return answer.reason if "html" in answer.headers.get("content-type", "") else answer.text[:500]
