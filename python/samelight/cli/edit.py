"""`samelight edit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from samelight.cli import options
from samelight.cli.album_options import with_album_options
from samelight.cli.console import print_message
from samelight.editor.session import Session
from samelight.edits.store import default_edits_path


@with_album_options
def edit(
    photos: options.Photos,
    edits: options.Edits = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="The folder to suggest for export."),
    ] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    **album_options: Any,
) -> None:
    """Edit one photo in the browser, and watch the album follow."""
    from samelight.editor.server import serve  # with Starlette and Uvicorn, which load slowly

    folder = default_edits_path(photos).parent.resolve()
    output = output or folder.parent / f"{folder.name}-fixed"
    session = Session(photos, edits, output, **album_options)

    def announce(address: str) -> None:
        print(address, flush=True)
        print_message(f"The editor is at {address}")
        print_message(f"Edits are saved in {session.home} as you make them. Ctrl-C ends it.")

    serve(session, port, announce, open_browser=not no_browser)
