"""Commands for keys, workspaces and recovery. Services are imported inside each, to keep `--help` quick."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import typer

from app.cli.common import AsJson, database, emit, table

keys = typer.Typer(help="Create, list and revoke the API keys of the first workspace.", no_args_is_help=True)
workspaces = typer.Typer(help="Create and list workspaces.", no_args_is_help=True)


@keys.command("create")
def create_key(
    name: Annotated[str, typer.Argument(help="What the key is for.")],
    scope: Annotated[Literal["read", "write"], typer.Option(help="A read key changes nothing.")] = "write",
    as_json: AsJson = False,
) -> None:
    """Print a new key that administers the first workspace. It is shown only once."""
    from app.accounts import keys, workspaces

    with database() as (db, _):
        key = keys.create(db, workspaces.command_line(db), name, scope)
    emit({"key": key}, as_json, key)


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys, those that people made on their Account page included."""
    from app.accounts import keys, workspaces

    with database() as (db, _):
        rows = [
            {
                "id": key.id,
                "name": key.name,
                "scope": key.scope,
                "ending": key.ending,
                "person": key.user.email if key.user else None,
                "created": key.created_at.date(),
            }
            for key in keys.visible(db, workspaces.command_line(db))
        ]
    _show("keys", rows, ("id", "name", "scope", "person"), as_json)


@keys.command("revoke")
def revoke_key(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `ascertain keys list` gives it.")],
    as_json: AsJson = False,
) -> None:
    """Revoke a key, at once and for good."""
    from app.accounts import keys, workspaces

    with database() as (db, _):
        name = keys.revoke(db, workspaces.command_line(db), key_id)
    emit({"revoked": key_id}, as_json, f"Revoked the key {name}.")


@workspaces.command("create")
def create_workspace(
    name: Annotated[str, typer.Argument(help="The school, clinic or team.")], as_json: AsJson = False
) -> None:
    """Create a workspace and print a one-time link for its administrator. Repeat it for a fresh link."""
    from app.accounts import links, workspaces

    with database() as (db, settings):
        workspace = workspaces.create(db, name)
        link = f"{settings.public_url}{links.first_administrator(db, workspace)}"
    text = f"Give this one-time link to the administrator of {workspace.name}:\n{link}"
    emit({"id": workspace.id, "name": workspace.name, "link": link}, as_json, text)


@workspaces.command("list")
def list_workspaces(as_json: AsJson = False) -> None:
    """List the workspaces, with the number of active people in each."""
    from app.accounts import workspaces

    with database() as (db, _):
        rows = [
            {
                "id": workspace.id,
                "name": workspace.name,
                "people": people,
                "created": workspace.created_at.date(),
            }
            for workspace, people in workspaces.with_headcounts(db)
        ]
    _show("workspaces", rows, ("id", "name", "people"), as_json)


def recover(
    email: Annotated[str | None, typer.Argument(help="By default, the first administrator.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a one-time link that sets a new password for an administrator, and reactivate them."""
    from app.accounts import people

    with database() as (db, settings):
        user, path = people.recover(db, email)
    link = settings.public_url + path
    text = f"Open this one-time link to set a new password for {user.name} ({user.email}):\n{link}"
    emit({"email": user.email, "link": link}, as_json, text)


def _show(group: str, rows: Sequence[Mapping[str, object]], columns: Sequence[str], as_json: bool) -> None:
    """The table has only `columns`, so that an id is never cut short in a terminal 80 wide."""
    if rows and not as_json:
        cells = [["-" if row[column] is None else row[column] for column in columns] for row in rows]
        table([column.title() for column in columns], cells)
    else:
        emit(
            {group: rows},
            as_json,
            f"There are no {group} yet. Make one with `ascertain {group} create NAME`.",
        )
