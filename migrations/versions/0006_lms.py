"""LMS"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "lms_keys",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("jwk", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("retired_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lms_keys")),
    )
    op.create_table(
        "lms_invitations",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace_id", sa.String(), nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_lms_invitations_workspace_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lms_invitations")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_lms_invitations_secret_hash")),
    )
    with op.batch_alter_table("lms_invitations", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lms_invitations_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "lms_registrations",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("issuer", sa.String(), nullable=False),
        sa.Column("client_id", sa.String(), nullable=False),
        sa.Column("deployments", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("auth_url", sa.String(), nullable=False),
        sa.Column("token_url", sa.String(), nullable=False),
        sa.Column("jwks_url", sa.String(), nullable=False),
        sa.Column("audience", sa.String(), nullable=True),
        sa.Column("origins", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_lms_registrations_workspace_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lms_registrations")),
        sa.UniqueConstraint("issuer", "client_id", name=op.f("uq_lms_registrations_issuer_client_id")),
    )
    with op.batch_alter_table("lms_registrations", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lms_registrations_workspace_id"), ["workspace_id"], unique=False)

    op.create_table(
        "lms_logins",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("registration_id", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("nonce", sa.String(), nullable=False),
        sa.Column("proof_hash", sa.String(), nullable=False),
        sa.Column("asked", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["registration_id"], ["lms_registrations.id"], name=op.f("fk_lms_logins_registration_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lms_logins")),
        sa.UniqueConstraint("state", name=op.f("uq_lms_logins_state")),
    )
    with op.batch_alter_table("lms_logins", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lms_logins_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "lms_passes",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("registration_id", sa.String(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["registration_id"], ["lms_registrations.id"], name=op.f("fk_lms_passes_registration_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lms_passes")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_lms_passes_secret_hash")),
    )
    with op.batch_alter_table("lms_passes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lms_passes_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "lms_courses",
        sa.Column("group_id", sa.String(), nullable=False),
        sa.Column("registration_id", sa.String(), nullable=False),
        sa.Column("deployment_id", sa.String(), nullable=False),
        sa.Column("context_id", sa.String(), nullable=False),
        sa.Column("roster_url", sa.String(), nullable=True),
        sa.Column("synced_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_lms_courses_group_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["registration_id"], ["lms_registrations.id"], name=op.f("fk_lms_courses_registration_id")
        ),
        sa.PrimaryKeyConstraint("group_id", name=op.f("pk_lms_courses")),
        sa.UniqueConstraint(
            "registration_id",
            "deployment_id",
            "context_id",
            name=op.f("uq_lms_courses_registration_id_deployment_id_context_id"),
        ),
    )
    op.create_table(
        "lms_activities",
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("group_id", sa.String(), nullable=False),
        sa.Column("link_id", sa.String(), nullable=True),
        sa.Column("grading", sa.String(), nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("line_item_url", sa.String(), nullable=True),
        sa.Column("line_items_url", sa.String(), nullable=True),
        sa.Column("scopes", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name=op.f("fk_lms_activities_assignment_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["group_id"], ["lms_courses.group_id"], name=op.f("fk_lms_activities_group_id")),
        sa.PrimaryKeyConstraint("assignment_id", name=op.f("pk_lms_activities")),
        sa.UniqueConstraint("group_id", "link_id", name=op.f("uq_lms_activities_group_id_link_id")),
    )
    op.create_table(
        "lms_grades",
        sa.Column("seat_id", sa.String(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("stamped_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["seat_id"], ["seats.id"], name=op.f("fk_lms_grades_seat_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("seat_id", name=op.f("pk_lms_grades")),
    )
