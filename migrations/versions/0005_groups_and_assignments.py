"""Groups and assignments"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_AT_A_TIME = 500
_SESSIONS = sa.table(
    "sessions",
    *map(sa.column, ["id", "instrument_id", "status", "answered"]),
    sa.column("active_at", sa.DateTime(timezone=True)),
    sa.column("digest", sa.JSON(none_as_null=True)),
    sa.column("shuffled", sa.Boolean()),
)
_ENTRIES = sa.table(
    "entries",
    *map(sa.column, ["session_id", "number", "kind", "step", "item", "target"]),
    *(sa.column(name, sa.JSON()) for name in ["outcome", "answer", "details", "offer", "result"]),
    sa.column("created_at", sa.DateTime(timezone=True)),
)


def upgrade() -> None:
    op.create_table(
        "groups",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace_id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name=op.f("fk_groups_owner_id")),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_groups_workspace_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_groups")),
    )
    with op.batch_alter_table("groups", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_groups_owner_id"), ["owner_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_groups_workspace_id"), ["workspace_id"], unique=False)

    op.create_table(
        "assignments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("group_id", sa.String(), nullable=False),
        sa.Column("instrument_id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("strategy", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("time_zone", sa.String(), nullable=False),
        sa.Column("opens_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("closes_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("minutes", sa.Integer(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("counting", sa.String(), nullable=False),
        sa.Column("shows_result", sa.Boolean(), nullable=False),
        sa.Column("shuffles", sa.Boolean(), nullable=False),
        sa.Column("paused_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("amendments", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_assignments_group_id")),
        sa.ForeignKeyConstraint(["instrument_id"], ["instruments.id"], name=op.f("fk_assignments_instrument_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_assignments")),
        sa.UniqueConstraint("code", name=op.f("uq_assignments_code")),
    )
    with op.batch_alter_table("assignments", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_assignments_group_id"), ["group_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_assignments_instrument_id"), ["instrument_id"], unique=False)

    op.create_table(
        "subjects",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("group_id", sa.String(), nullable=False),
        sa.Column("external_id", sa.String(), nullable=True),
        sa.Column("name", sa.String(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("extra_percent", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_subjects_group_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_subjects")),
        sa.UniqueConstraint("group_id", "external_id", name=op.f("uq_subjects_group_id_external_id")),
    )
    op.create_table(
        "seats",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("subject_id", sa.String(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("extra_minutes", sa.Integer(), nullable=False),
        sa.Column("extra_attempts", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignments.id"], name=op.f("fk_seats_assignment_id")),
        sa.ForeignKeyConstraint(["subject_id"], ["subjects.id"], name=op.f("fk_seats_subject_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_seats")),
        sa.UniqueConstraint("assignment_id", "code", name=op.f("uq_seats_assignment_id_code")),
        sa.UniqueConstraint("assignment_id", "subject_id", name=op.f("uq_seats_assignment_id_subject_id")),
        sa.UniqueConstraint("secret", name=op.f("uq_seats_secret")),
    )
    with op.batch_alter_table("seats", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_seats_subject_id"), ["subject_id"], unique=False)

    op.create_table(
        "sittings",
        sa.Column("seat_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("ends_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("added_seconds", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["seat_id"], ["seats.id"], name=op.f("fk_sittings_seat_id")),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], name=op.f("fk_sittings_session_id")),
        sa.PrimaryKeyConstraint("seat_id", "number", name=op.f("pk_sittings")),
        sa.UniqueConstraint("session_id", name=op.f("uq_sittings_session_id")),
    )
    with op.batch_alter_table("sessions", schema=None) as batch_op:
        batch_op.add_column(sa.Column("status", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("answered", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("active_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("digest", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("deadline", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("paused_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("shuffled", sa.Boolean(), nullable=True))
        batch_op.add_column(sa.Column("amendments", sa.JSON(none_as_null=True), nullable=True))
    _fill_in_sessions(op.get_bind())
    with op.batch_alter_table("sessions", schema=None) as batch_op:
        for column in ("status", "answered", "active_at", "shuffled"):
            batch_op.alter_column(column, nullable=False)
        batch_op.drop_index(batch_op.f("ix_sessions_instrument_id"))
        batch_op.drop_index(batch_op.f("ix_sessions_workspace_id"))
        batch_op.create_index(batch_op.f("ix_sessions_deadline"), ["deadline"], unique=False)
        batch_op.create_index(batch_op.f("ix_sessions_instrument_id_id"), ["instrument_id", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_sessions_owner_id_status"), ["owner_id", "status"], unique=False)
        batch_op.create_index(batch_op.f("ix_sessions_workspace_id_id"), ["workspace_id", "id"], unique=False)


def _fill_in_sessions(connection: sa.Connection) -> None:
    """The new columns repeat what each log says, read by the rules of this revision."""
    networks = set(connection.scalars(sa.text("SELECT id FROM instruments WHERE kind = 'network'")))
    sessions, last = sa.select(_SESSIONS.c.id, _SESSIONS.c.instrument_id).order_by("id").limit(_AT_A_TIME), ""
    while batch := dict(connection.execute(sessions.where(_SESSIONS.c.id > last)).all()):
        logs = defaultdict(list)
        for entry in connection.execute(_ENTRIES.select().where(_ENTRIES.c.session_id.in_(batch)).order_by("number")):
            logs[entry.session_id].append(entry)
        rows = [{"own": own, **_columns(logs[own], batch[own] in networks)} for own in batch]
        connection.execute(_SESSIONS.update().where(_SESSIONS.c.id == sa.bindparam("own")), rows)
        last = [*batch][-1]


def _columns(log: Sequence[Any], network: bool) -> dict[str, Any]:
    responses, closings = _responses(log), [entry for entry in log if entry.kind == "close"]
    done = next(entry.offer for entry in reversed(log) if entry.offer)["reason"]
    return {
        "status": "closed" if closings else "done" if done else "in_progress" if len(log) > 1 else "waiting",
        "answered": len(responses),
        "active_at": log[-1].created_at,
        "digest": _digest(closings, responses, network) if closings else None,
        "shuffled": False,
    }


def _responses(log: Sequence[Any]) -> list[dict[str, Any]]:
    """Those in force. A result that was pending is replaced by the next response to its item."""
    given: dict[int, dict[str, Any]] = {}
    latest: dict[str, int] = {}
    for entry in log:
        result = {"outcome": entry.outcome, "pending": (entry.details or {}).get("status") == "pending"}
        if entry.kind == "response":
            if given.get(latest.get(entry.item, -1), {}).get("pending"):
                del given[latest[entry.item]]
            latest[entry.item] = entry.step
            given[entry.step] = result | {"item": entry.item, "answer": entry.answer, "entered": entry.answer is None}
        elif entry.kind == "correction":
            given[entry.target] |= result | {"entered": True}
        elif entry.kind == "undo":
            del given[entry.target]
    return [*given.values()]


def _digest(closings: Sequence[Any], responses: Sequence[dict[str, Any]], network: bool) -> dict[str, Any]:
    result, closed = closings[-1].result, closings[0].created_at
    decision = ("state", "holds", "undetermined", "probability", "conclusive")
    return {part: result["decision"][part] for part in decision} | {
        "reason": result["reason"],
        "revision": len(closings),
        "closed": closed.replace(tzinfo=closed.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds"),
        "marginals": [] if network else [round(chance, 6) for chance in result["marginals"].values()],
        "items": [given["item"] for given in responses],
        "outcomes": [given["outcome"] for given in responses],
        "answers": [None if given["answer"] is None else "\n".join(sorted(given["answer"])) for given in responses],
        "entered": [[place, given["outcome"]] for place, given in enumerate(responses) if given["entered"]],
    }
