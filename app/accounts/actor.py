"""Who is acting, as every service sees them."""

from dataclasses import dataclass
from enum import StrEnum

from app.errors import ForbiddenError


class Role(StrEnum):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    EXAMINER = "examiner"
    ADMINISTRATOR = "administrator"


@dataclass(frozen=True)
class Actor:
    """A signed-in person or an API key. A key made on the command line belongs to no person."""

    workspace_id: str
    user_id: str | None
    name: str
    role: Role

    @property
    def examines(self) -> bool:
        return self.role is not Role.VIEWER

    @property
    def administers(self) -> bool:
        return self.role is Role.ADMINISTRATOR

    def must_examine(self) -> None:
        if not self.examines:
            raise ForbiddenError("Only examiners and administrators can do this.")

    def must_administer(self) -> None:
        if not self.administers:
            raise ForbiddenError("Only administrators can do this.")
