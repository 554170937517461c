"""`samelight edit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from samelight.cli import options
from samelight.cli.console import print_message
from samelight.edits.store import default_edits_path
from samelight.linking.options import PAUSE_MINUTES


def edit(
    photos: options.Photos,
    edits: options.Edits = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="The folder to suggest for export."),
    ] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    group_by: options.GroupBy = None,
    pause: options.Pause = PAUSE_MINUTES,
    no_brackets: options.NoBrackets = False,
    same_light: options.SameLight = False,
    all_pairs: options.AllPairs = False,
    masks: options.Masks = None,
    exclude: options.Exclude = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """Edit one photo in the browser, and watch the album follow."""
    from samelight.editor.server import serve
    from samelight.editor.session import Session

    stored = edits or default_edits_path(photos)
    folder = default_edits_path(photos).parent.resolve()
    session = Session(
        photos,
        edits,
        output or folder.parent / f"{folder.name}-fixed",
        masks=masks,
        exclude=exclude or (),
        group_by=group_by,
        pause_minutes=pause,
        brackets=not no_brackets,
        same_light=same_light,
        all_pairs=all_pairs,
        jobs=jobs,
        cache=not no_cache,
    )

    def announce(address: str) -> None:
        print(address, flush=True)
        print_message(f"The editor is at {address}")
        print_message(f"Edits are saved in {stored} as you make them. Ctrl-C ends it.")

    serve(session, port, announce, open_browser=not no_browser)
