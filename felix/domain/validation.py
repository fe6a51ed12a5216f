from pydantic_core import ErrorDetails


def explain_invalid(error: ErrorDetails) -> str:
    """Never echoes the input, which may be a key."""
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, error['loc']))}: {error['msg']}."
