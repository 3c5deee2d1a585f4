"""What a launch says, once its signature is known to be good."""

import html
import re
from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from app.errors import InvalidError, listing
from app.lms.registrations import Address, Identifier

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
VERSION = "1.3.0"
RESOURCE_LINK, DEEP_LINKING = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"
TEACHING = {"Instructor", "TeachingAssistant", "Administrator"}

_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
_IN_COURSE = re.compile(rf"(?:{re.escape(_VOCABULARY)}membership[#/]|urn:lti:role:ims/lis/)?(\w+)(?:[#/]\w+)?")
_AT_LARGE = {
    f"{_VOCABULARY}{role}"
    for role in ("institution/person#Administrator", "institution/person#Instructor", "system/person#Administrator")
}


def tidy(text: object) -> str | None:
    """Moodle escapes names and titles as if for a page."""
    words = "".join(filter(str.isprintable, " ".join(html.unescape(text).split()))) if isinstance(text, str) else ""
    return words[:200].strip() or None


Text = Annotated[str | None, BeforeValidator(tidy)]
_Service = Annotated[Address | None, BeforeValidator(lambda url: None if str(url).startswith("$") else url)]
"""Moodle makes these from variables. One that it did not expand costs the service, and not the launch."""


def course_roles(roles: Collection[str]) -> set[str]:
    """By short name, a sub-role as its principal. Someone who teaches at the school may be a student in this course."""
    return {found[1] for role in roles if (found := _IN_COURSE.fullmatch(role))}


class _Claim(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Platforms send null or "" for what they lack, and PHP writes an empty object as a list."""
        if not isinstance(given, dict):
            return given
        return {
            name: value for name, value in given.items() if value not in (None, "", {}, []) or name == f"{LTI}roles"
        }


class Named(_Claim):
    name: Text = None
    given_name: Text = None
    family_name: Text = None

    @property
    def person(self) -> str | None:
        return self.name or tidy(f"{self.given_name or ''} {self.family_name or ''}")


class Titled(_Claim):
    id: Identifier
    title: Text = None
    label: Text = None


class Linking(_Claim):
    deep_link_return_url: Address
    accept_types: list[str] = ["ltiResourceLink"]
    accept_lineitem: bool = True
    data: Any = None


class Grading(_Claim):
    scope: list[str] = []
    lineitem: _Service = None
    lineitems: _Service = None


class Roster(_Claim):
    context_memberships_url: _Service = None


class Launch(Named):
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(alias=f"{LTI}message_type")
    version: Literal["1.3.0"] = Field(alias=f"{LTI}version")
    deployment_id: Identifier = Field(alias=f"{LTI}deployment_id")
    sub: Identifier
    roles: list[str] = Field(alias=f"{LTI}roles")
    context: Titled | None = Field(default=None, alias=f"{LTI}context")
    link: Titled | None = Field(default=None, alias=f"{LTI}resource_link")
    custom: dict[str, Any] = Field(default={}, alias=f"{LTI}custom")
    linking: Linking | None = Field(default=None, alias=f"{LINKING}deep_linking_settings")
    grading: Grading = Field(default=Grading(), alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")
    roster: Roster = Field(default=Roster(), alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice")

    @classmethod
    def read(cls, claims: dict[str, Any]) -> Self:
        try:
            launch = cls.model_validate(claims)
        except ValidationError as error:
            raise _unsound(map(_fault, error.errors())) from None
        if launch.kind == DEEP_LINKING and not launch.linking:
            raise _unsound(["no deep_linking_settings"])
        if launch.kind == RESOURCE_LINK and not launch.link:
            raise _unsound(["no resource_link id"])
        return launch

    def as_claims(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)

    @property
    def teaches(self) -> bool:
        """A student who also assists, as Open edX's forum moderators do, stays a student."""
        own = course_roles(self.roles)
        if "Learner" in own:
            own = course_roles([role for role in self.roles if not role.endswith("TeachingAssistant")])
        return bool(own & TEACHING)

    @property
    def picks(self) -> bool:
        """Choosing a test shows titles only, so it is also for those who build a course and do not teach it."""
        own = course_roles(self.roles)
        return self.teaches or ("Learner" not in own and ("ContentDeveloper" in own or bool(_AT_LARGE & {*self.roles})))

    @property
    def sits(self) -> bool:
        """Whoever has no role that we know is taken for a student."""
        own = course_roles(self.roles)
        return not self.teaches and ("Learner" in own or not (self.picks or "Mentor" in own))


def _fault(error: ErrorDetails) -> str:
    name = " ".join(str(part).rpartition("/")[2] for part in error["loc"])
    return f"no {name}" if error["type"] == "missing" else f"an unusable {name}"


def _unsound(faults: Iterable[str]) -> InvalidError:
    return InvalidError(
        f"The platform’s message has {listing(faults)}. Ask its administrator to check that Ascertain is set up as "
        "an LTI 1.3 tool, and that you are signed in."
    )
