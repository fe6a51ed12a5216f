"""What a token may do."""

from contextlib import suppress

from github import UnknownObjectException

from felix.domain.errors import FelixError
from felix.github.session import PERMISSIONS, session


def check_token(token: str) -> str:
    """The login that the token belongs to."""
    with session(token, "read its own account") as client:
        login = client.get_user().login
        scopes = client.oauth_scopes
    # Only classic tokens list scopes. A fine-grained one is checked against each repository.
    if scopes is not None and not {"repo", "public_repo"} & set(scopes):
        has = ", ".join(filter(None, scopes)) or "none"
        raise FelixError(
            f"The GitHub token lacks the `repo` scope, which pull requests need. Its scopes: {has}."
        )
    return login


def where_to_push(token: str, slug: str) -> str | None:
    """None if the token can push to the repository itself, or else its owner's fork."""
    with session(token, f"see {slug}") as client:
        permissions = client.get_repo(slug).permissions
        if permissions is None or permissions.push:
            return None
        fork = client.get_repo(f"{client.get_user().login}/{slug.partition('/')[2]}")
        with suppress(UnknownObjectException):
            if fork.fork and fork.parent.full_name.lower() == slug.lower() and fork.permissions.push:
                return fork.full_name
    raise FelixError(
        f"The GitHub token cannot push to {slug}, or to a fork of it under the same name. {PERMISSIONS}"
    )
