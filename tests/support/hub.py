"""What a cleared environment needs to fetch a model from Hugging Face."""

from felix.sandbox.environment import CERTIFICATES, PROXIES

LONGEST_WAIT_SECONDS = 3600


def reaching_the_hub(outside):
    """Mirrors advise a wait of decades, which overflows `poll` in the hub's HTTP client."""
    kept = {
        name: value
        for name, value in outside.items()
        if name.startswith("HF_HUB_") or name in (*CERTIFICATES, *PROXIES)
    }
    if wait := kept.get("HF_HUB_ETAG_TIMEOUT"):
        kept["HF_HUB_ETAG_TIMEOUT"] = str(min(int(wait), LONGEST_WAIT_SECONDS))
    return kept
