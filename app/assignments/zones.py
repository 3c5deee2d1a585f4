"""Times as an examiner's clock shows them."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from app.errors import InvalidError


@cache
def known() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def zone(name: str) -> ZoneInfo:
    if name not in known():
        raise InvalidError(f"There is no time zone {name!r}. Use a name such as Europe/Paris.", "time_zone")
    return ZoneInfo(name)


def in_utc(time: datetime | None, zone_name: str, field: str) -> datetime | None:
    """A time with no offset is on that zone's clocks. One that they show twice opens early and closes late."""
    if time is None:
        return None
    if not 2000 <= time.year < 3000:
        raise InvalidError(f"Check the year, which is {time.year}.", field)
    if time.tzinfo:
        return time.astimezone(UTC)
    there = zone(zone_name)
    moment = time.replace(tzinfo=there, fold=field == "closes_at").astimezone(UTC)
    if moment.astimezone(there).replace(tzinfo=None) != time:
        raise InvalidError(
            f"There is no {time:%H:%M} on {time.day} {time:%B %Y} in {zone_name}: the clocks go forward past it. "
            "Choose an earlier or a later time.",
            field,
        )
    return moment


def on_the_clock(moment: datetime | None, zone_name: str) -> str:
    """As a form's field for a date and time holds it."""
    return f"{moment.astimezone(zone(zone_name)):%Y-%m-%dT%H:%M}" if moment else ""


def spoken(moment: datetime, zone_name: str) -> str:
    time = moment.astimezone(zone(zone_name))
    return f"{time:%a} {time.day} {time:%b %Y, %H:%M %Z}"
