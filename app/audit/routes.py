"""What a request means for the trail, from its route alone. A route that is not known here is recorded all the same."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Action = Literal["viewed", "exported", "changed", "overrode", "deleted", "erased", "signed_in"]

THINGS = {
    "": "workspace",
    "account": "account",
    "assignments": "assignment",
    "audit": "audit trail",
    "audit.csv": "audit trail",
    "batches": "batch",
    "calibrations": "job",
    "deliveries": "delivery",
    "drafts": "draft",
    "forecasts": "job",
    "groups": "group",
    "import": "instrument",
    "imports": "instrument",
    "instruments": "instrument",
    "invitations": "invitation",
    "jobs": "job",
    "join": "account",
    "keys": "key",
    "people": "person",
    "plans": "job",
    "platforms": "platform",
    "privacy": "workspace",
    "rescorings": "job",
    "retention": "retention period",
    "sessions": "session",
    "sign-in": "account",
    "studies": "job",
    "subjects": "subject",
    "webhooks": "webhook",
}
"""By the first part of the path."""

UNRECORDED = {
    "POST /sessions/{session_id}/responses",
    "POST /sessions/{session_id}/answers",
    "GET /sessions/{session_id}/question",
    "GET /me",
    "GET /instrument.schema.json",
    "GET /templates/{kind}.xlsx",
    "GET /import/templates/{kind}.xlsx",
}
"""Answers are in the session's own log, with their author. The others show nothing about anybody."""

SPECIAL: dict[str, Action] = {
    "POST /sessions/{session_id}/corrections": "overrode",
    "POST /sessions/{session_id}/undo": "overrode",
    "POST /sessions/{session_id}/drop-round": "overrode",
    "POST /batches/{batch_id}/corrections": "overrode",
    "POST /batches/{batch_id}/drop-round": "overrode",
    "POST /batches/{batch_id}/reopen": "overrode",
    "POST /assignments/{assignment_id}/items/{name}": "overrode",
    "PUT /assignments/{assignment_id}/items/{item}/scoring": "overrode",
    "POST /assignments/{assignment_id}/monitor": "overrode",
    "POST /assignments/{assignment_id}/monitor/{action}": "overrode",
    "POST /assignments/{assignment_id}/seats/{seat_id}": "overrode",
    "PATCH /assignments/{assignment_id}/seats/{seat_id}": "overrode",
    "POST /assignments/{assignment_id}/items/{item}/preview": "viewed",
    "GET /assignments/{assignment_id}/sheet": "exported",
    "POST /retention/preview": "viewed",
    "POST /subjects/search": "viewed",
    "POST /subjects/preview": "viewed",
    "POST /subjects/export": "exported",
    "POST /subjects/erase": "erased",
    "POST /sign-in": "signed_in",
}

_COMMAND_GROUPS = {
    "drafts": "draft",
    "keys": "key",
    "lti": "platform",
    "subjects": "subject",
    "workspaces": "workspace",
}
_FILES = (".csv", ".xlsx", ".json", ".svg", ".{kind}")
_ID = re.compile(r"[0-9a-f]{21}")


class Meaning(NamedTuple):
    action: Action
    operation: str
    thing: str
    thing_id: str | None = None
    part_id: str | None = None


def operation_of(method: str, route: str) -> str:
    return f"{method} {route.removeprefix('/api/v1').replace(':path}', '}')}"


def meaning_of(operation: str, named: Mapping[str, str]) -> Meaning:
    """Of what the path names, only ids are kept: the rest may be an email address, or anything that was typed."""
    top = operation.split("/")[1]
    ids = [value for name, value in named.items() if name.endswith("_id") and _ID.fullmatch(value)]
    return Meaning(SPECIAL.get(operation) or _action(operation), operation, THINGS.get(top, top), *ids[:2])


def meaning_of_command(action: Action, arguments: Sequence[str]) -> Meaning:
    """Only the command's own words are kept: one, or two if it is in a group."""
    group = arguments[0] if arguments else ""
    words = arguments[: 2 if group in _COMMAND_GROUPS else 1]
    return Meaning(action, " ".join(["ascertain", *words]), _COMMAND_GROUPS.get(group, "workspace"))


def _action(operation: str) -> Action:
    if operation.startswith(("GET ", "HEAD ")):
        return "exported" if operation.endswith(_FILES) else "viewed"
    deletes = operation.startswith("DELETE ") or operation.endswith(("/delete", "/discard", "/revoke"))
    return "deleted" if deletes else "changed"
