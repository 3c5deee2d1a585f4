"""What a teacher chooses for a link. The platform keeps it as custom parameters, so it is copied with a course."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from app.accounts import tokens
from app.accounts.actor import Actor, Role
from app.assignments import service as assignments
from app.database import Db
from app.errors import InvalidError, NotFoundError
from app.instruments import service as instruments
from app.instruments.documents import validated
from app.instruments.fields import Name
from app.instruments.instrument import Instrument
from app.instruments.tables import Published
from app.lms import line_items, signing
from app.lms.messages import LINKING, LTI, VERSION, Launch, Linking
from app.lms.registrations import tool_at
from app.lms.tables import Registration
from app.paging import Window
from app.reports.summary import against_norms

MOST_OFFERED = 200


class Choices(BaseModel, coerce_numbers_to_str=True):
    instrument: Name
    grading: Literal["completion", "mastery", "none"] = "completion"
    attempts: int = Field(default=1, ge=1, le=100)
    minutes: int | None = Field(default=None, ge=1, le=1440)
    shows_result: bool = False

    def terms(self) -> dict[str, Any]:
        return self.model_dump(exclude={"instrument", "grading"})


_CHOICES = TypeAdapter(Choices)


def read(given: Mapping[str, object]) -> Choices | None:
    """None if no instrument is named. A variable that the platform did not expand counts as left out."""
    filled = {name: value for name, value in given.items() if value not in (None, "") and str(value)[0] != "$"}
    return validated(_CHOICES, filled) if "instrument" in filled else None


def acting_for(registration: Registration) -> Actor:
    """The platform itself, which makes a group for each course. No request is ever given this actor."""
    return Actor(registration.workspace_id, None, registration.name, Role.ADMINISTRATOR)


def offered(db: Db, registration: Registration) -> list[tuple[Published, Instrument]]:
    latest = instruments.listed(db, acting_for(registration), Window(limit=MOST_OFFERED), superseded=False).rows
    loaded = [(one, instruments.load(db, one.id)) for one in latest if one.kind != "network"]
    return sorted((pair for pair in loaded if not assignments.unfit(pair[1])), key=lambda pair: pair[0].title.lower())


def checked(db: Db, registration: Registration, choices: Choices) -> Instrument:
    try:
        instrument = assignments.suitable(db, acting_for(registration), choices.instrument)
    except NotFoundError:
        raise NotFoundError(
            "This activity names a test that is not in the workspace that this platform is registered with. "
            "The course’s teacher can edit the activity, and select its content again."
        ) from None
    if choices.grading == "mastery" and (instrument.document.kind != "skills" or against_norms(instrument)):
        title = instrument.document.title
        raise InvalidError(f"{title} does not tell which skills are mastered. Grade it by completion.", "grading")
    return instrument


def deep_link(
    db: Db, registration: Registration, launch: Launch, linking: Linking, choices: Choices | None, public_url: str
) -> str:
    """The signed answer to a Deep Linking request. Without `choices`, it says that nothing was picked."""
    items = []
    if choices:
        title = checked(db, registration, choices).document.title
        custom = {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in choices
            if value is not None
        }
        link = {"type": "ltiResourceLink", "title": title, "url": tool_at(public_url).launch_url, "custom": custom}
        graded = choices.grading != "none" and linking.accept_lineitem
        items.append(link | ({"lineItem": {"scoreMaximum": line_items.MAXIMUM, "label": title}} if graded else {}))
    claims = {
        "iss": registration.client_id,
        "aud": registration.issuer,
        "nonce": tokens.new(),
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{LTI}version": VERSION,
        f"{LTI}deployment_id": launch.deployment_id,
        f"{LINKING}content_items": items,
    }
    return signing.sign(db, claims | ({} if linking.data is None else {f"{LINKING}data": linking.data}))
