"""Who is acting, as every service sees them."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Select

from app.errors import ForbiddenError


class Role(StrEnum):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    EXAMINER = "examiner"
    ADMINISTRATOR = "administrator"


@dataclass(frozen=True)
class Scope:
    """All that a teacher from a learning platform may reach: one group, and the sessions of its assignments."""

    group_id: str
    session_ids: Select[str]
    has_roster: bool
    teacher_id: str | None = None
    """The platform's id, a colon, and its own id for the teacher."""


@dataclass(frozen=True)
class Actor:
    """A signed-in person or an API key. A key made on the command line belongs to no person."""

    workspace_id: str
    user_id: str | None
    name: str
    role: Role
    scope: Scope | None = None
    """With one, a service refuses the actor unless it asks for the scope itself."""
    reads_only: bool = False

    @property
    def examines(self) -> bool:
        return self.role is not Role.VIEWER

    @property
    def administers(self) -> bool:
        return self.role is Role.ADMINISTRATOR

    def must_examine(self) -> None:
        if self.scope:
            raise ForbiddenError("From a learning platform you can open your course’s monitor and reports only.")
        if not self.examines:
            raise ForbiddenError("Only examiners and administrators can do this.")

    def must_administer(self) -> None:
        if not self.administers:
            raise ForbiddenError("Only administrators can do this.")

    def entrusted(self, way_in: str) -> str | None:
        """An examinee's link or code. A read key gets none, as it could answer with it."""
        return None if self.reads_only else way_in
