class FelixError(Exception):
    """A refusal or failure whose message is written for the user."""
