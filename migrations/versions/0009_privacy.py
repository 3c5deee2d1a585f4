"""Privacy"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "audit_trail",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace_id", sa.String(), nullable=False),
        sa.Column("who", sa.String(), nullable=True),
        sa.Column("via", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("operation", sa.String(), nullable=False),
        sa.Column("thing", sa.String(), nullable=False),
        sa.Column("thing_id", sa.String(), nullable=True),
        sa.Column("part_id", sa.String(), nullable=True),
        sa.Column("once", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_audit_trail_workspace_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_trail")),
        sa.UniqueConstraint("once", name=op.f("uq_audit_trail_once")),
    )
    with op.batch_alter_table("audit_trail", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_audit_trail_part_id"), ["part_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_audit_trail_thing_id"), ["thing_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_audit_trail_who_id"), ["who", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_audit_trail_workspace_id_id"), ["workspace_id", "id"], unique=False)

    op.create_table(
        "retention_periods",
        sa.Column("workspace_id", sa.String(), nullable=False),
        sa.Column("days", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_retention_periods_workspace_id")),
        sa.PrimaryKeyConstraint("workspace_id", name=op.f("pk_retention_periods")),
    )
    with op.batch_alter_table("kept_replies", schema=None) as batch_op:
        batch_op.add_column(sa.Column("workspace_id", sa.String(), nullable=True))
