"""What a token may do."""

from contextlib import suppress

from github import Github, UnknownObjectException

from felix.domain.errors import FelixError
from felix.github.session import PERMISSIONS, session

# An app's token, such as a job's own, belongs to no account, and GitHub tells it of no permissions.
APP_TOKEN = "ghs_"


def check_token(token: str) -> str:
    """The login that the token belongs to."""
    if token.startswith(APP_TOKEN):
        return "a GitHub App"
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
        if permissions is None or permissions.push or token.startswith(APP_TOKEN):
            return None
        fork = client.get_repo(f"{client.get_user().login}/{slug.partition('/')[2]}")
        with suppress(UnknownObjectException):
            if fork.fork and fork.parent.full_name.lower() == slug.lower() and fork.permissions.push:
                return fork.full_name
    raise FelixError(
        f"The GitHub token cannot push to {slug}, or to a fork of it under the same name. {PERMISSIONS}"
    )


def may_write(token: str, slug: str, login: str) -> bool:
    with session(token, f"ask who may write to {slug}") as client:
        return has_write_access(client, slug, login)


def has_write_access(client: Github, slug: str, login: str) -> bool:
    try:
        return client.get_repo(slug).get_collaborator_permission(login) in ("admin", "write")
    except UnknownObjectException:
        return False
