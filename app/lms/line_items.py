"""An activity's column in a platform's gradebook, which Assignment and Grade Services call a line item."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode, urlsplit

from app.lms.tables import Activity
from app.lms.tokens import Services
from app.outbox.courier import HopelessError
from app.outbox.outgoing import CallError, json_of

MAXIMUM = 100
SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCOPES = [SCOPE + name for name in ("lineitem", "result.readonly", "score")]
MEDIA = "application/vnd.ims.lis."
MISSING = 404, 410
REMEDY = "Give the activity a grade in the platform, and open it once."

_MANAGING, _ONE = SCOPE + "lineitem", MEDIA + "v2.lineitem+json"


def can_add(activity: Activity) -> bool:
    """A platform that names no scopes is given the benefit of the doubt."""
    return bool(activity.line_items_url) and (not activity.scopes or _MANAGING in activity.scopes)


def own(services: Services, activity: Activity, label: str) -> str:
    """The URL of the one that we added before, or else of a new one."""
    if not can_add(activity):
        raise HopelessError(
            f"The activity has no column in the gradebook, and the platform does not let Ascertain add one. {REMEDY}"
        )
    tag = _tag(activity)
    try:
        for page in _listed(services, activity):
            for line_item in page:
                if line_item.get("tag") == tag and not _is_missing(services, str(line_item["id"])):
                    return str(line_item["id"])
        wanted = {"label": label, "scoreMaximum": MAXIMUM, "tag": tag, "resourceLinkId": activity.link_id}
        url = str(json_of(services.post(activity.line_items_url or "", _MANAGING, _ONE, wanted))["id"])
    except (AttributeError, KeyError, TypeError) as error:
        raise CallError("The platform's reply is not a line item.") from error
    if _is_missing(services, url):  # The first grade would have it replaced, and so on without a pause.
        raise CallError("The platform does not find the column that it has just added.")
    return url


def is_deleted(services: Services, activity: Activity, url: str) -> bool:
    """A score's 404 may be about the student, or come from a proxy. So this raises unless the gradebook is there."""
    next(_listed(services, activity))
    return _is_missing(services, url)


def below(url: str, step: str = "", **query: str) -> str:
    """The URL's own query stays as it is: Moodle needs its `type_id`."""
    parts = urlsplit(url)
    path = f"{parts.path.rstrip('/')}/{step}" if step else parts.path
    return parts._replace(path=path, query="&".join(filter(None, [parts.query, urlencode(query)]))).geturl()


def _tag(activity: Activity) -> str:
    return f"ascertain-{activity.assignment_id}"


def _listed(services: Services, activity: Activity) -> Iterator[Any]:
    url = below(activity.line_items_url or "", tag=_tag(activity))
    return services.get(url, _MANAGING, MEDIA + "v2.lineitemcontainer+json")


def _is_missing(services: Services, url: str) -> bool:
    try:
        next(services.get(url, _MANAGING, _ONE))
    except CallError as error:
        return error.status in MISSING
    return False
