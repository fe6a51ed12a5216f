import anthropic

from felix.domain.errors import FelixError


def check_key(key: str) -> list[str]:
    """The ids of the models that the key can use. Listing them is free."""
    with anthropic.Anthropic(api_key=key, max_retries=0, timeout=15) as client:
        try:
            return [model.id for model in client.models.list(limit=100).data]
        except anthropic.AuthenticationError as error:
            raise FelixError("Anthropic rejected this API key: it is mistyped or revoked.") from error
        except anthropic.PermissionDeniedError as error:
            raise FelixError(
                f"This Anthropic key has no permission to use the API: {_said(error)}"
            ) from error
        except anthropic.APIStatusError as error:
            raise FelixError(
                f"Anthropic could not check the key ({error.status_code}): {_said(error)}"
            ) from error
        except anthropic.APIConnectionError as error:
            raise FelixError(
                f"Anthropic could not be reached at {client.base_url} to check the key."
            ) from error


def _said(error: anthropic.APIStatusError) -> str:
    match error.body:
        case {"error": {"message": str(message)}}:
            return message
    return error.message
