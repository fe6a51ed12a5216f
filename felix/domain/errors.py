class FelixError(Exception):
    """A refusal or failure whose message is written for the user."""


class Locked(FelixError):
    def __init__(self) -> None:
        super().__init__("The key is missing, wrong or revoked.")


class Forbidden(FelixError):
    """The key is good, and its role is too low."""
