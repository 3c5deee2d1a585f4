"""Commands for learning platforms."""

from typing import Annotated

import typer

from app.cli.common import AsJson, database, emit

lti = typer.Typer(help="Connect learning platforms such as Moodle and Canvas.", no_args_is_help=True)


@lti.command()
def invite(as_json: AsJson = False) -> None:
    """Print a one-time address for a platform's Dynamic Registration with the first workspace."""
    from app.accounts import workspaces
    from app.lms import invitations

    with database() as (db, settings):
        url = settings.public_url + invitations.invite(db, workspaces.command_line(db))
    emit({"url": url}, as_json, f"Paste this one-time address into the platform, where it adds an LTI tool:\n{url}")


@lti.command()
def rotate(
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Stop publishing every earlier key at once.")] = False,
    as_json: AsJson = False,
) -> None:
    """Sign with the next key. The last one stays published for a week."""
    from app.accounts import workspaces
    from app.lms import signing

    with database() as (db, _):
        key = signing.rotate(db, workspaces.command_line(db), withdraw=withdraw)
    emit({"kid": key.id}, as_json, f"The key {key.id} now signs.")
