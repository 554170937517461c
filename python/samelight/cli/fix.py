"""`samelight fix`."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from samelight.album import Album
from samelight.cli import options
from samelight.cli.album_options import with_album_options
from samelight.cli.cluster import cluster_at
from samelight.cli.console import print_message, progress_bars
from samelight.cli.summary import summarise
from samelight.edits.choices import checked_setting
from samelight.edits.look import Scope
from samelight.errors import SamelightError
from samelight.output.saving import save
from samelight.photos.formats.encoding import Encoding


@with_album_options
def fix(
    photos: options.Photos,
    output: options.Output,
    reference: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Keep this photo as it is; the others follow. Repeatable."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Deliver this photo untouched; it leads no other. Repeatable."),
    ] = None,
    edited: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=FILE", help="NAME was retouched into FILE; the others follow. Repeatable."
        ),
    ] = None,
    scope: Annotated[
        Scope | None,
        Option(
            metavar="photo|linked|album", help="Which photos follow --edited.  [default: linked]"
        ),
    ] = None,
    edits: options.Edits = None,
    no_edits: Annotated[bool, Option("--no-edits", help="Ignore the editor's files.")] = False,
    strength: Annotated[
        float | None,
        Option(
            metavar="0..1",
            help="How much of each correction to apply: 0 none, 1 all.  [default: 1]",
        ),
    ] = None,
    reach: Annotated[
        float | None,
        Option(
            metavar="0..1",
            help="How far an edit carries: 0 to near photos, 1 to the whole group.  [default: 0.5]",
        ),
    ] = None,
    keep_look: Annotated[
        float | None,
        Option(
            metavar="0..1",
            help="Solve for milder curves: 0 freely, 1 the mildest.  [default: 0]",
        ),
    ] = None,
    keep_range: Annotated[
        float | None,
        Option(
            metavar="0..1",
            help="Hold each photo's darkest and lightest tones in place.  [default: 0]",
        ),
    ] = None,
    sequence: Annotated[
        bool, Option("--sequence", help="Frames in order: remove flicker, keep slow changes.")
    ] = False,
    matchability: Annotated[
        Path | None, Option(metavar="MODEL", help="From `samelight matchability train`.")
    ] = None,
    solver: Annotated[
        str, Option(metavar="goldfarb-idnani|osqp", help="Both give the same curves.")
    ] = "goldfarb-idnani",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    format: options.Format = None,
    quality: options.Quality = None,
    no_report: options.NoReport = False,
    overwrite: options.Overwrite = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what would be done; write nothing.")
    ] = False,
    **album_options: Any,
) -> None:
    """Make the colours of photos consistent, and write corrected copies."""
    given = {"strength": strength, "reach": reach, "keep_look": keep_look, "keep_range": keep_range}
    settings = {
        name: checked_setting(name, value) for name, value in given.items() if value is not None
    }
    if scope and not edited:
        raise SamelightError("--scope is for --edited. An edits file holds its own scopes.")
    Encoding.checked(format, quality)  # before the long work
    with cluster_at(scheduler) as executor, progress_bars() as progress:
        album = Album(
            photos,
            sequence=sequence,
            matchability=matchability,
            solver=solver,
            executor=executor,
            progress=progress,
            **album_options,
        )
        album.check_output(output)
        retouched = [_name_and_file(each) for each in edited or ()]
        references = {album.index_of(name) for name in reference or ()}
        kept = {album.index_of(name) for name in keep or ()}
        for name, file in retouched:
            album.edit_from(name, file, scope=scope or Scope.LINKED)
        if not no_edits:
            store = album.edits_store([edits] if edits else ())
            album.follow(store)
            for path in store.paths:
                print_message(f"Using the edits in {path}.")
        album.decide(album.choices.with_commanded(references, kept, album.names))
        result = album.solve(**settings)
        saved = save(
            result,
            output,
            overwrite=overwrite,
            dry_run=dry_run,
            report=not no_report,
            format=format,
            quality=quality,
        )
    summarise(result, saved, output, dry_run=dry_run)


def _name_and_file(argument: str) -> tuple[str, Path]:
    """Either part may itself hold an equals sign."""
    splits = [
        (argument[:at], Path(os.path.expanduser(argument[at + 1 :])))  # noqa: PTH111, which raises
        for at, each in enumerate(argument)
        if each == "="
    ]
    if not splits:
        raise SamelightError(f"--edited takes NAME=FILE, not {argument}.")
    return next((split for split in splits if split[1].is_file()), splits[0])
