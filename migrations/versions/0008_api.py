"""Scopes of keys, kept replies, and callers' own ids and return addresses."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "kept_replies",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("request_hash", sa.String(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_kept_replies")),
    )
    op.create_index(op.f("ix_kept_replies_expires_at"), "kept_replies", ["expires_at"])
    op.add_column("api_keys", sa.Column("scope", sa.String(), server_default="write", nullable=False))
    op.add_column("sessions", sa.Column("external_id", sa.String(), nullable=True))
    op.add_column("sessions", sa.Column("return_url", sa.String(), nullable=True))
    op.create_index(op.f("ix_sessions_external_id"), "sessions", ["external_id"])
