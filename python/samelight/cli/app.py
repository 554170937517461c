"""The commands, and how their arguments are read."""

from importlib.metadata import version
from typing import Annotated

import typer

from samelight.cli import cache, constancy, demo, edit, export, fix, match, matchability
from samelight.cli.wildcards import expand_paths_in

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
expand_paths_in(app)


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


def run() -> None:
    # On Windows, Typer would expand every argument, names and patterns too.
    app(prog_name="samelight", windows_expand_args=False)
