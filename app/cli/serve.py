"""The command that runs the web application."""

import os
from typing import Annotated

import typer

from app.cli.common import database
from app.machine import cores, importing


def serve(
    demo: Annotated[bool, typer.Option("--demo", help="Add the examples and a simulated class.")] = False,
    host: Annotated[str, typer.Option(metavar="H", help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=64, help="Processes. By default one a core, up to 4.")
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="ASCERTAIN_PUBLIC_URL", help="The address used in links."),
    ] = None,
) -> None:
    """Serve the pages and the REST API."""
    with importing():
        from app.accounts import links, workspaces
        from app.cli.workers import keep_serving, listeners
        from app.server import create_app

    # Before a link is printed that would lead to some other program.
    sockets = listeners(host, port, workers or usual_workers())
    port = sockets[0].getsockname()[1]
    own = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    # Workers read their settings from the environment.
    os.environ["ASCERTAIN_PUBLIC_URL"] = public_url or f"http://{own}:{port}"
    with database() as (db, settings):
        if demo:
            from app.instruments.service import publish_examples
            from app.teaching.demo import make_class

            actor = workspaces.command_line(db)
            workspaces.lock(db, actor.workspace_id)
            publish_examples(db, actor)
            make_class(db, actor)
        first_link = links.first_administrator(db)
        lines = [f"Ascertain is at {settings.public_url}", f"Its data is in {db.get_bind().engine.url}"]
    if first_link:
        lines += [
            "",
            "Open this one-time link to become its administrator:",
            settings.public_url + first_link,
        ]
    typer.echo("\n".join(lines))
    keep_serving(create_app, sockets)


def usual_workers() -> int:
    return min(4, cores())
