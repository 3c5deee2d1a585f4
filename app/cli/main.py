"""The entry point: the list of commands, and errors as messages."""

import os
import sys

import typer

from app.cli import accounts, asking, calibrating, checking, comparing, converting, drafts, lti, serve, solving, studies
from app.cli.backups import backup, restore
from app.cli.subjects import subjects
from app.errors import AscertainError
from app.machine import collect_rarely

cli = typer.Typer(
    help="Adaptive diagnosis: find out a hidden state with as few tests as possible.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.command()(serve.serve)
cli.command()(checking.check)
cli.command()(converting.convert)
cli.command()(converting.template)
cli.command("next")(asking.next_item)
cli.command()(studies.simulate)
cli.command()(studies.replay)
cli.command()(comparing.study)
cli.command()(solving.solve)
cli.command()(calibrating.calibrate)
cli.command()(accounts.recover)
cli.command()(backup)
cli.command()(restore)
cli.add_typer(drafts.drafts, name="drafts")
cli.add_typer(accounts.keys, name="keys")
cli.add_typer(lti.lti, name="lti")
cli.add_typer(subjects, name="subjects")
cli.add_typer(accounts.workspaces, name="workspaces")


def main() -> None:
    # The engine's matrix products are small. Extra BLAS threads only spin, and take cores from the server.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_rarely()
    try:
        cli()
    except AscertainError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
