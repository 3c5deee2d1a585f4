"""The command that runs the web application."""

import os
import socket
from typing import Annotated

import typer

from app.cli.common import database
from app.errors import InvalidError
from app.logs import keep_discreet
from app.machine import cores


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
    import uvicorn

    from app.accounts import links, workspaces

    port = _free(host, port)
    own = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    # Workers are new processes, which read their settings from the environment.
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
    keep_discreet()
    # An access log would record the secrets in examinees' and invitees' links.
    uvicorn.run(
        "app.cli.worker:application",
        factory=True,
        host=host,
        port=port,
        workers=workers or usual_workers(),
        access_log=False,
        log_config=None,
        log_level="warning",
        proxy_headers=False,  # The application reads them, from the proxies in its settings.
        timeout_worker_healthcheck=60,  # A worker that is only busy is not to be killed.
        server_header=False,
    )


def usual_workers() -> int:
    return min(4, cores())


def _free(host: str, port: int) -> int:
    """Fail before a link is printed that would lead to some other program."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise InvalidError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host.") from None
