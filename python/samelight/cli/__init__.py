"""The `samelight` command."""

import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from samelight.cli import cache, constancy, demo, edit, export, fix, match, matchability
from samelight.cli.console import say
from samelight.errors import Interrupted, SamelightError

NOTHING_DONE, INTERRUPTED = 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(fix.fix)
app.command()(edit.edit)
app.command()(export.export)
app.command()(export.apply)
app.command()(match.match)
app.command()(demo.demo)
app.command()(cache.cache)
app.add_typer(constancy.app, name="constancy")
app.add_typer(matchability.app, name="matchability")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"samelight {version('samelight')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Make a set of photos look as if one camera took them in one light."""


def main() -> None:
    try:
        app(prog_name="samelight")
    except SamelightError as error:
        say(str(error))
        sys.exit(NOTHING_DONE)
    except Interrupted as stop:
        say(f"Interrupted. {stop}")
        os._exit(INTERRUPTED)
    except SystemExit as stop:
        if stop.code != INTERRUPTED:
            raise
        say("Interrupted. Every file written is whole, and the same command finishes the job.")
        # Python would wait for threads that are in the middle of a large photo.
        os._exit(INTERRUPTED)
