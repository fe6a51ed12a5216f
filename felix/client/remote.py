"""Call the process that owns the database."""

import http.client
import json
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from felix.domain.errors import FelixError


class NotDelivered(Exception):
    """The owner is leaving and did not take the command, so sending it again is safe."""


class OwnerLeft(FelixError):
    def __init__(self) -> None:
        super().__init__("The running Felix ended before it answered. Check whether the change was made.")


def call_owner(port: int, key: str, name: str, arguments: Mapping[str, Any]) -> Any:
    # http.client, because it imports in no time and never goes through a proxy.
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        try:
            connection.connect()
        except OSError as error:
            raise NotDelivered from error
        try:
            connection.request(
                "POST", f"/api/{name}", json.dumps(arguments), {"Authorization": f"Bearer {key}"}
            )
            response = connection.getresponse()
            answer = json.loads(response.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise OwnerLeft from error
    if response.status == 503:
        raise NotDelivered
    if response.status == 410:
        raise OwnerLeft
    if "error" in answer:
        raise FelixError(answer["error"])
    return answer["result"]
