"""Who is acting, and what their role allows."""

from enum import StrEnum
from typing import NamedTuple

from felix.domain.errors import Forbidden


class Role(StrEnum):
    VIEWER = "viewer"
    MEMBER = "member"
    ADMIN = "admin"


class Caller(NamedTuple):
    name: str
    role: Role

    def is_at_least(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)

    def require(self, role: Role) -> None:
        if not self.is_at_least(role):
            raise Forbidden(f"That takes the role {role}, and {self.name} has the role {self.role}.")


OWNER = Caller("owner", Role.ADMIN)  # Whoever has the board's own key.
FELIX = Caller("felix", Role.ADMIN)
